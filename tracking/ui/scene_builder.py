"""Build a failure on purpose: sliders, a preview with exact ground truth, and both trackers run on it."""

import numpy as np
import streamlit as st

from tracking.exports.canvas import Canvas
from tracking.figures import style
from tracking.figures.shapes import Rect
from tracking.geometry import Box, Frame
from tracking.runs import Recipe, Run
from tracking.sequences import Sequence
from tracking.sequences.scenes import DEMOS, Scene, read_scene
from tracking.ui import state
from tracking.ui.exports import downloads
from tracking.ui.notices import plain, problems
from tracking.ui.page import go
from tracking.ui.parameters import parameter_widget
from tracking.ui.playback import player
from tracking.ui.progress import ensure_runs
from tracking.ui.scores import brief_score
from tracking.ui.visitors import library

TRACKERS, PRESETS = ("mkb", "wmil"), ("tuned", "paper")
PREVIEW_HEIGHT = 404
STRIP_SHARES, STRIP_SIZE = (0, 0.25, 0.48, 0.75, 1), (256, 144)
_STARTS = {"plain": "A plain scene"} | {name: demo.title for name, demo in DEMOS.items()}
_HOMES = {demo.scene.subject: demo.scene.backdrop for demo in reversed(DEMOS.values())}
"""Where each subject looks at home. The backdrop follows the subject until the user picks another."""


def scene_builder() -> None:
    """The scene is the view's clip. The option `both` is the preset that both trackers were run with."""
    left, right = st.columns([11, 9])
    with right:
        _settings(_scene_on_screen())
        _actions()
    sequence = state.sequence()
    with left:
        stage, preset = st.container(), state.linked("both")
        runs = None
        if preset in PRESETS:
            runs = ensure_runs([Recipe.of(sequence, name, preset=preset) for name in TRACKERS], key="scene")
        else:
            st.image(_strip(sequence), width="stretch", output_format="JPEG")
        for run in runs or []:
            _score(run)
        with stage:
            player(runs or sequence, key="scene-preview", height=PREVIEW_HEIGHT)
    if runs:
        with right:
            downloads(runs)


def _scene_on_screen() -> Scene:
    """Whatever other clip the view came with is dropped. `build` in a link names a scene to start from."""
    shown, scene = state.view().sequence, Scene()
    source = "" if shown is None else shown.id
    with problems():
        if named := state.linked("build", source if source.startswith("scene:") else ""):
            scene = read_scene(named.partition("@")[0])
    if source != scene.source:
        state.show(library().open(scene.source))
    state.show(state.view(), tab="scene", build="")
    return scene


def _settings(scene: Scene) -> None:
    declarations, defaults = Scene.declarations(), Scene().values()

    def edit(name: str) -> None:
        edited = scene.changed(**{name: st.session_state[f"scene-{name}"]})
        if name == "subject" and scene.backdrop == _HOMES[scene.subject]:
            edited = edited.changed(backdrop=_HOMES[edited.subject])
        _build(edited)

    def restart() -> None:
        name, st.session_state["scene-start"] = st.session_state["scene-start"], None
        _build(DEMOS[name].scene if name in DEMOS else Scene())

    def lay_out(names: list[str], first: int = 0) -> None:
        for position, name in enumerate(names, first):
            if position % 3 == 0:
                cells[:] = st.columns(3)
            key = state.mirror(f"scene-{name}", getattr(scene, name))
            with cells[position % 3]:
                parameter_widget(declarations[name], key, defaults[name], on_change=edit, args=(name,))

    cells = list(st.columns(3))
    cells[0].selectbox(
        "Start from",
        list(_STARTS),
        None,
        _STARTS.__getitem__,
        key="scene-start",
        on_change=restart,
        placeholder="a demo",
    )
    lay_out([name for name, declaration in declarations.items() if not declaration.advanced], first=1)
    with st.expander("Length, size and seed"):
        lay_out([name for name, declaration in declarations.items() if declaration.advanced])


def _build(scene: Scene) -> None:
    """Results belong to the scene that they were run on, so a new scene starts without."""
    state.show(library().open(scene.source), state.frame(), both="")


def _actions() -> None:
    def run_both() -> None:
        state.set_linked("both", st.session_state["scene-preset"])

    def switch_preset() -> None:
        if state.linked("both"):
            run_both()

    preset = state.linked("both") if state.linked("both") in PRESETS else st.session_state.get("scene-preset", "tuned")
    with st.container(horizontal=True, vertical_alignment="center"):
        st.button("Run both trackers", type="primary", icon=":material/play_arrow:", on_click=run_both)
        key = state.mirror("scene-preset", preset)
        st.segmented_control(
            "Preset",
            PRESETS,
            format_func=str.capitalize,
            required=True,
            key=key,
            on_change=switch_preset,
            label_visibility="collapsed",
        )
        recipe = state.view().recipe
        st.button(
            "Track it", on_click=go, args=("track", recipe, 0, True), help="Then try other trackers and settings."
        )
        st.button(
            "Sweep it", on_click=go, args=("sweep", recipe), help="Vary a setting to find where each tracker breaks."
        )


def _strip(sequence: Sequence) -> Frame:
    """Frames from across the clip, so that a setting's effect shows without playing."""
    pictures = []
    for share in STRIP_SHARES:
        index = round(share * (len(sequence) - 1))
        canvas = Canvas(sequence[index], STRIP_SIZE)
        if sequence.truth is not None:
            canvas.draw([Rect(Box(*sequence.truth[index]), style.TRUTH, dashed=True)])
        pictures.append(np.pad(canvas.pixels, ((0, 0), (1, 1), (0, 0))))
    return np.hstack(pictures)


def _score(run: Run) -> None:
    with st.container(horizontal=True, vertical_alignment="center", wrap=False):
        success = run.metrics["success_rate"]
        st.markdown(f"**{plain(run.label)}**: {brief_score(run)}, on target in {success:.0%}", width="stretch")
        for page in ("inspect", "drift"):
            st.button(page.capitalize(), key=f"scene-{page}-{run.recipe.tracker}", on_click=go, args=(page, run))
