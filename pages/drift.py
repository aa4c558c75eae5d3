"""Drift: where did the run go wrong, why, and what would have saved it?"""

import streamlit as st

from tracking import ui
from tracking.ui import drift, state

if run := state.run():
    drift.workbench(run)
else:
    ui.require_run()
    st.rerun()  # The run has just ended, and the workbench has its own place for the run's name.
