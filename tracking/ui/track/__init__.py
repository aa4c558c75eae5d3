"""The pieces of the Track page."""

from tracking.ui.page import pending_job
from tracking.ui.track.panels import panels
from tracking.ui.track.settings import run_button, sequence_picker, tracker_picker
from tracking.ui.track.watching import screen, welcome

__all__ = ["panels", "pending_job", "run_button", "screen", "sequence_picker", "tracker_picker", "welcome"]
