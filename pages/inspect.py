"""Inspect: what was the tracker thinking at this frame?"""

from tracking import ui
from tracking.ui.inspection.workbench import workbench

workbench(ui.current_run() or ui.require_run())
