"""Drift: where did the run go wrong, why, and what would have saved it?"""

from tracking import ui
from tracking.ui import drift, state

drift.workbench(state.run() or ui.require_run())
