"""The visitor's running jobs, in the header of every page."""

import streamlit as st

from tracking.runs import jobs
from tracking.runs.jobs import Job
from tracking.ui import state
from tracking.ui.page import cancel
from tracking.ui.progress import progress_bar
from tracking.ui.visitors import visitor

POLL_SECONDS = 1.0


def running_jobs() -> None:
    """Those that the page itself does not follow."""

    def others() -> list[Job]:
        return [job for job in jobs.active(visitor()) if job.label and job not in state.tab().followed]

    @st.fragment(run_every=POLL_SECONDS)
    def poll() -> None:
        if not (active := others()):
            st.rerun()
        options = {"icon": ":material/progress_activity:", "type": "tertiary", "key": "jobs"}
        with st.popover(f"{len(active)} running", **options), st.container(width=420):  # type: ignore[arg-type]
            for job in active:
                if progress_bar(job, job.label, key=f"job-{id(job)}"):
                    cancel(job)
                    st.rerun()

    with st.container(width="content"):
        if others():
            poll()
