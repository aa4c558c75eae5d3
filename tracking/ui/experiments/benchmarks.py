"""Trackers, and other trackers' result files, over a set of sequences."""

from pathlib import PurePath

import streamlit as st

from tracking import limits
from tracking.analysis.axes import tracker_title, usual_trackers
from tracking.analysis.results import listed
from tracking.analysis.rivals import SUFFIXES, read_rivals
from tracking.analysis.saved import SavedExperiments, kept_results
from tracking.analysis.sweeps import plan_benchmark
from tracking.errors import InputError
from tracking.sequences import Sequence
from tracking.ui import state
from tracking.ui.experiments import choices, clips, results, running, standings, tables
from tracking.ui.notices import guarded, plain, show_refusal
from tracking.ui.page import controls
from tracking.ui.visitors import visitor


def benchmark() -> None:
    chosen = clips.shown_clips()
    if state.view().clips and state.view().sequence is not None:  # It was left by the Runs view.
        clips.pin(chosen, **_boxes(chosen))
    wanted, tokens = choices.linked_list("trackers", usual_trackers()), choices.linked_list("rivals")
    titles = choices.trackers()
    titles |= {text: _title(text) for text in wanted if text not in titles}
    with controls("benchmark", gap="xsmall"):
        with st.container(horizontal=True, vertical_alignment="bottom", gap="xsmall"):
            options = choices.bound("trackers", wanted, choices.joined)
            st.multiselect("Trackers", list(titles), format_func=choices.numbered(titles), **options)
            _add_results(chosen, tokens)
            protocol = choices.protocol(chosen)
            measure = choices.measure(chosen, protocol)
        with st.container(horizontal=True, vertical_alignment="bottom", gap="xsmall"):
            clips.pick_clips(chosen, _boxes)
            seeds, jitter = choices.repeats(jitter=0)
    show_refusal("rivals")
    clips.check_clips(chosen)
    if not (wanted or tokens):
        st.info("Choose at least one tracker above, or add a folder of results.")
        return
    boxes = clips.required_boxes(chosen, clips.fixed_box)
    defining = {"view": "benchmark", "trackers": choices.joined(wanted), "rivals": choices.SEPARATOR.join(tokens)}
    defining |= {"protocol": protocol.name, "seeds": str(seeds), "jitter": str(jitter), **_boxes(chosen)}
    rivals = list(map(kept_results, tokens))
    form = running.form_of(
        "benchmark",
        f"Benchmark of {listed([*map(titles.__getitem__, wanted), *(path.stem for path in rivals)])}",
        chosen,
        defining,
        lambda: plan_benchmark(
            chosen, wanted, rivals=rivals, seeds=seeds, jitter=jitter / 100, box=boxes, protocol=protocol.name
        ),
        wanted,
        [f"{protocol.title} protocol"],
    )
    if (table := results.results_so_far(form, measure)) is not None:
        standings.show_standings(form, table, measure)


def _boxes(chosen: list[Sequence]) -> dict[str, str]:
    return clips.box_options(chosen, clips.fixed_box)


def _title(text: str) -> str:
    try:
        return tracker_title(text)
    except InputError:  # The plan will say what is wrong with it, and the picker must still let it be removed.
        return text


def _add_results(chosen: list[Sequence], tokens: list[str]) -> None:
    serial = st.session_state.setdefault("rivals-added", 0)

    def add(key: str) -> None:
        st.session_state["rivals-added"] += 1
        if not (upload := st.session_state[key]):
            return
        if isinstance(upload, list):
            files = [(file.name, file.getvalue()) for file in upload if file.name.lower().endswith(SUFFIXES)]
            name, archive = upload[0].name.partition("/")[0], tables.zipped(files)
        else:
            name, archive = PurePath(upload.name).stem, upload.getvalue()
        token = SavedExperiments(visitor()).keep_results(name, archive)
        read_rivals(kept_results(token), chosen)
        choices.edit(rivals=choices.joined([*tokens, token]))

    label = f"Results ({len(tokens)})" if tokens else "Add results"
    with st.popover(label, icon=":material/upload:", disabled=not chosen), st.container(width=440):
        st.caption("Other trackers' boxes, as TRACKER/SEQUENCE.txt or in GOT-10k's, LaSOT's or VOT's layout.")
        most = limits.ANNOTATION_BYTES // limits.MEGABYTE
        for title, kind in (("A folder", {"accept_multiple_files": "directory"}), ("Or a zip file", {"type": "zip"})):
            key = f"rivals-{title}-{serial}"
            st.file_uploader(
                title, key=key, on_change=guarded("rivals", add), args=(key,), max_upload_size=most, **kind
            )  # type: ignore[call-overload]
        for token in tokens:
            others = {"rivals": choices.SEPARATOR.join(other for other in tokens if other != token)}
            st.button(f"Remove {plain(_name(token))}", key=f"remove-{token}", on_click=choices.edit, kwargs=others)


def _name(token: str) -> str:
    try:
        return kept_results(token).stem
    except InputError:
        return "the deleted folder"
