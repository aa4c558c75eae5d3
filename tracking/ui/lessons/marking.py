"""Checking a class's hand-ins."""

import streamlit as st

from tracking.lessons.marking import Marking
from tracking.runs.batch import Batch
from tracking.ui.experiments.tables import show_sheet
from tracking.ui.lessons.common import shelf, turn_to
from tracking.ui.progress import background
from tracking.ui.visitors import library, visitor

FILE_MEGABYTES = 2


def check_class() -> None:
    st.button("All lessons", type="tertiary", icon=":material/apps:", on_click=turn_to)
    files = st.file_uploader(
        "**Drop the files that your students saved with Hand in.** Every recipe is run again, and no file is kept.",
        accept_multiple_files=True,
        max_upload_size=FILE_MEGABYTES,
        key="hand-ins",
    )
    if not files:
        return
    lessons = shelf().known()
    key = f"marking-{hash((*(file.file_id for file in files), repr(lessons)))}"
    if st.session_state.get("marking", ("",))[0] != key:
        named = [(file.name, file.getvalue()) for file in files]
        st.session_state["marking"] = key, Marking(named, lessons, library().open), None
    _, marking, batch = st.session_state["marking"]

    def start() -> Batch:
        nonlocal batch
        if batch is None or batch.state in ("cancelled", "failed"):
            batch = Batch(
                visitor(), marking.recipes, lambda outcome: outcome, ("marking", visitor()), "Checking a class"
            )
            st.session_state["marking"] = key, marking, batch
        return batch

    background("Running the recipes", start, key=key)
    if batch and batch.state == "done":
        verdicts, answers = marking.sheets({marking.recipes[at]: each for at, each in batch.results.items()})
        show_sheet(verdicts)
        with st.expander("Every answer"):
            show_sheet(answers)
