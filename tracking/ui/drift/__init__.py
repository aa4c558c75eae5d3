"""The pieces of the Drift page."""

from tracking.ui.drift.workbench import is_drawing_truth, offer_to_draw_truth, workbench

__all__ = ["is_drawing_truth", "offer_to_draw_truth", "workbench"]
