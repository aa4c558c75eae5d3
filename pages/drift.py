"""Drift: where did the run go wrong, why, and what would have saved it?"""

import streamlit as st

from tracking import ui
from tracking.ui import drift

run = ui.current_run()
if run is None and not drift.is_drawing_truth():
    waiting = st.container()
    drift.offer_to_draw_truth()
    with waiting:
        run = ui.require_run()
drift.workbench(run)
