"""The pieces of the Track page."""

from tracking.ui.page import pending_job
from tracking.ui.track.filming import camera, is_filming
from tracking.ui.track.panels import panels, parameters
from tracking.ui.track.settings import run_button, sequence_picker, tracker_picker
from tracking.ui.track.watching import screen, welcome

__all__ = [
    "camera",
    "is_filming",
    "panels",
    "parameters",
    "pending_job",
    "run_button",
    "screen",
    "sequence_picker",
    "tracker_picker",
    "welcome",
]
