"""The pieces of the Drift page."""

from tracking.ui.drift.workbench import workbench

__all__ = ["workbench"]
