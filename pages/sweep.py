"""Sweep: what does this parameter do, beyond chance?"""

from tracking import ui
from tracking.ui import experiments

with ui.controls("sweep-view", horizontal=True, gap="xsmall"):
    view = experiments.views("view", {"parameters": "Parameters", "papers": "The papers' experiments"})
    experiments.saved_experiments()

if view == "papers":
    experiments.paper_experiments()
else:
    experiments.parameter_sweep()
