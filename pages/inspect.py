"""Inspect: what was the tracker thinking at this frame?"""

from tracking import ui
from tracking.ui import state
from tracking.ui.inspection.workbench import workbench

workbench(state.run() or ui.require_run())
