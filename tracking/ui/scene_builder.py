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
from tracking.ui.visitors import library

TRACKERS, PRESETS = ("mkb", "wmil"), ("tuned", "paper")
PREVIEW_HEIGHT = 404
STRIP_SHARES, STRIP_SIZE = (0, 0.25, 0.48, 0.75, 1), (256, 144)
_STARTS = {"plain": "A plain scene"} | {name: demo.title for name, demo in DEMOS.items()}
_HOMES = {demo.scene.subject: demo.scene.backdrop for demo in reversed(DEMOS.values())}
"""Where each subject looks at home. The backdrop follows the subject until the user picks another."""


def scene_builder() -> None:
    """The link holds the scene as `build`, and as `both` the preset that both trackers were run with."""
    left, right = st.columns([11, 9])
    with right:
        scene = _settings()
        _actions(scene)
    sequence = library().open(scene.source)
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
            player(runs or sequence, key="scene-preview", follow=False, height=PREVIEW_HEIGHT)
    if runs:
        with right:
            downloads(runs)


def _settings() -> Scene:
    scene = Scene()
    with problems():
        scene = read_scene(state.linked("build", scene.source))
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
    return scene


def _build(scene: Scene) -> None:
    """Results belong to the scene that they were run on, so a new scene starts without."""
    state.set_linked("build", scene.source)
    state.set_linked("both", "")


def _actions(scene: Scene) -> None:
    def use(page: str) -> None:
        state.choose_sequence(scene.source)
        go(page)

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
        st.button("Track it", on_click=use, args=("track",), help="Choose a tracker and its settings.")
        st.button("Sweep it", on_click=use, args=("sweep",), help="Vary a setting to find where each tracker breaks.")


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
    def study(page: str) -> None:
        state.open_recipe(run.recipe, frame=0)
        go(page)

    with st.container(horizontal=True, vertical_alignment="center", wrap=False):
        auc, success = run.metrics["auc"], run.metrics["success_rate"]
        st.markdown(f"**{plain(run.label)}**: AUC {auc:.2f}, on target in {success:.0%} of frames", width="stretch")
        for page in ("inspect", "drift"):
            st.button(page.capitalize(), key=f"scene-{page}-{run.recipe.tracker}", on_click=study, args=(page,))
