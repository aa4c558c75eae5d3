"""Track: what does this tracker do on this clip?"""

import streamlit as st

from tracking import ui
from tracking.ui import state, track

run = state.run()
job = None if run else track.pending_job()

track.welcome()
left, right = st.columns([7, 3], gap="medium")
with left:
    track.screen(run, job)
with right, ui.controls("settings", gap="xsmall"):
    track.sequence_picker()
    track.tracker_picker()
    track.run_button(run, job)
    track.panels()
