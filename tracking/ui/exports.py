"""Taking a run away as files, and bringing a recipe back."""

from collections.abc import Iterable
from dataclasses import replace
from functools import partial

import streamlit as st

from tracking.analysis.comparison import labels
from tracking.exports import Overlays, boxes_text, export_frame
from tracking.exports.stored import StoredExport
from tracking.figures.shapes import Layer, Mark
from tracking.runs import Run, jobs
from tracking.runs.script import python_lines
from tracking.runs.sharing import read_recipe_file, recipe_file
from tracking.sequences.thumbnails import data_address
from tracking.sequences.writers import Layout
from tracking.ui import state
from tracking.ui.notices import file_stem, plain, problems
from tracking.ui.page import pausing
from tracking.ui.progress import background
from tracking.ui.published import publish_file
from tracking.ui.visitors import library, visitor

PREVIEW_SIDE = 640
_DOWNLOAD = ":material/download:"
_LAYOUTS: dict[Layout, tuple[str, str, str]] = {
    "csv": ("CSV", ".csv", "A header, then each frame's number, time, box, angle, confidence and status."),
    "otb": ("OTB", ".txt", "Bare x, y, width, height rows, counted from 1."),
    "got10k": ("got10k", "_001.txt", "The same rows, named as a GOT-10k result for the first repetition."),
}


def downloads(runs: Run | Iterable[Run], *, layers: Iterable[Layer] = (), marks: Iterable[Mark] = ()) -> None:
    """One button, with every way to export these runs of one sequence behind it."""
    # The dialog is opened on every rerun until it is dismissed, since a finished job reruns the whole page.
    page = state.view().page
    if pausing("export", width="content").button("Export", icon=_DOWNLOAD, key="export"):
        st.session_state["export-page"] = page
    if st.session_state.get("export-page") == page:
        _dialog([runs] if isinstance(runs, Run) else list(runs), tuple(layers), tuple(marks))


def recipe_import() -> None:
    """A button that takes a recipe file, and shows its run."""
    panel = st.popover("Open a recipe", icon=":material/upload_file:", key="recipe-import", on_change="rerun")
    if not panel.open:
        return
    with panel, problems():
        opened = st.session_state.get("recipes-opened", 0)
        if file := st.file_uploader(
            "A recipe file that TrackLens exported", "json", key=f"recipe-{opened}", max_upload_size=50
        ):
            recipe, source = read_recipe_file(file.getvalue(), library().open, state.sequence())
            state.show(replace(recipe, sequence=replace(recipe.sequence, id=source)), frame=0)
            st.session_state["recipes-opened"] = opened + 1  # A new uploader, so the file is not opened twice.
            st.rerun()


@st.dialog("Export", width="medium", on_dismiss=lambda: st.session_state.update({"export-page": ""}))
def _dialog(runs: list[Run], layers: tuple[Layer, ...], marks: tuple[Mark, ...]) -> None:
    with problems():
        library().verify(runs[0].sequence.id)  # The dialog reruns alone, and the clip may be this visitor's no longer.
        kind = st.segmented_control(
            "Export as",
            ["MP4", "GIF", "PNG", "Report", "Boxes", "Recipe"],
            default="MP4",
            required=True,
            key="export-kind",
            label_visibility="collapsed",
            width="stretch",
        )
        match kind:
            case "Report":
                st.caption("One HTML file with the player, the main charts and the settings. It opens offline.")
                _stored_file(StoredExport(runs, ".html", marks=marks), "report")
            case "Boxes":
                _boxes(_one_of(runs))
            case "Recipe":
                _recipe(_one_of(runs))
            case _:
                _footage(runs, layers, kind)


def _footage(runs: list[Run], layers: tuple[Layer, ...], kind: str) -> None:
    start, last = runs[0].sequence.start, runs[0].sequence.stop - 1
    first, final, frame = start, last, min(start + state.frame(), last)
    choices, preview = st.columns([2, 3])
    with choices:
        overlays = _overlays(runs, layers)
        if last > start and kind == "PNG":
            frame = st.slider("Frame", start, last, frame)
        elif last > start:
            first, final = st.slider("Frames", start, last, (start, last), key=f"export-frames-{start}-{last}")
            frame = min(max(frame, first), final)
    picture = partial(export_frame, runs, frame - start, overlays)
    preview.image(data_address(picture(longest_side=PREVIEW_SIDE)), f"Frame {frame}", width="stretch")
    if kind == "PNG":
        own = library()

        def checked_picture() -> bytes:
            own.verify(runs[0].sequence.id)  # A download comes without a rerun.
            return picture()

        name = _file_name(runs, f"-frame-{frame}.png", overlays.layers)
        st.download_button("Download the PNG", checked_picture, name, on_click="ignore", type="primary", icon=_DOWNLOAD)
    else:
        _stored_file(StoredExport(runs, f".{kind.lower()}", overlays, (first - start, final + 1 - start)), kind)


def _overlays(runs: list[Run], layers: tuple[Layer, ...]) -> Overlays:
    """The player's overlays are the ones first offered."""
    titles = {"box": "Box", "truth": "Truth", "trail": "Trail", "status": "Status", "zoom": "Zoom"}
    if runs[0].sequence.truth is None:
        del titles["truth"]
    if len(runs) > 1:
        titles["side_by_side"] = "Side by side"
    switches = [*titles]
    titles |= {layer.key: plain(layer.label) for layer in layers}
    usual = [name for name in titles if name in state.view().overlays or name not in switches]
    chosen = st.pills(
        "Show", list(titles), selection_mode="multi", default=usual, format_func=titles.__getitem__, wrap=True
    )
    shown = tuple(layer for layer in layers if layer.key in chosen)
    opacity = st.slider("Opacity", 0.1, 1.0, Overlays.opacity, 0.05, key="export-opacity") if shown else 1.0
    return Overlays(**{name: name in chosen for name in switches}, layers=shown, opacity=opacity)


def _stored_file(export: StoredExport, noun: str) -> None:
    """The button that makes the file, then its progress, then the button that saves it."""
    path = export.find()
    if path is None and st.session_state.get("export-wanted") == export.key:
        label = f"Making the {noun}"
        start = partial(jobs.submit, visitor(), StoredExport.make, export.portable(), key=export.key, again=True)
        path = background(label, start, key=export.key)
    elif path is None:
        want = partial(st.session_state.update, {"export-wanted": export.key})
        st.button(f"Make the {noun}", type="primary", on_click=want)
    if path:
        st.session_state.pop("export-wanted", None)
        address = publish_file(path, _file_name(export.runs, export.suffix, export.overlays.layers))
        st.link_button(
            f"Download the {noun} ({path.stat().st_size / 1e6:,.1f} MB)", address, type="primary", icon=_DOWNLOAD
        )


def _boxes(run: Run) -> None:
    for layout, (title, ending, description) in _LAYOUTS.items():
        with st.container(horizontal=True, vertical_alignment="center", wrap=False):
            text, name = partial(boxes_text, run, layout), _file_name([run], ending)
            st.download_button(title, text, name, on_click="ignore", icon=_DOWNLOAD, width=110)
            st.caption(description)


def _recipe(run: Run) -> None:
    st.caption("A small file with every setting of this run. **Open a recipe** on the Track page repeats it.")
    text, name = recipe_file(run.recipe), _file_name([run], ".recipe.json")
    st.download_button("Download the recipe", text, name, on_click="ignore", type="primary", icon=_DOWNLOAD)
    st.caption("Or repeat it in Python:")
    st.code(python_lines(run.recipe, run.sequence), wrap_lines=True)


def _one_of(runs: list[Run]) -> Run:
    if len(runs) == 1:
        return runs[0]
    titles = labels(runs)
    return runs[titles.index(st.selectbox("Run", titles))]


def _file_name(runs: list[Run], ending: str, layers: Iterable[Layer] = ()) -> str:
    words = f"{runs[0].sequence.name[:60]} {runs[0].label[:60] if len(runs) == 1 else 'compared'}"
    words += " " + " ".join(layer.label for layer in layers)[:60]
    return file_stem(words) + ending
