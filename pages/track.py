"""Track: what does this tracker do on this clip?"""

import streamlit as st

from tracking import ui
from tracking.ui import state, track

filming = track.is_filming()
run = None if filming else state.run()
job = None if run or filming else track.pending_job()

track.welcome()
left, right = st.columns([7, 3], gap="medium")
with left:
    track.camera() if filming else track.screen(run, job)
with right, ui.controls("settings", gap="xsmall"):
    track.sequence_picker()
    track.tracker_picker()
    if filming:
        track.parameters()
    else:
        track.run_button(run, job)
        track.panels()
