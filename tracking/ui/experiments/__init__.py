"""The pieces of the Compare and Sweep pages."""

from tracking.ui.experiments.benchmarks import benchmark
from tracking.ui.experiments.choices import views
from tracking.ui.experiments.comparison import (
    comparison_charts,
    comparison_downloads,
    comparison_player,
    comparison_table,
)
from tracking.ui.experiments.listing import saved_experiments
from tracking.ui.experiments.papers import paper_experiments
from tracking.ui.experiments.picking import pick_runs
from tracking.ui.experiments.sweeping import parameter_sweep

__all__ = [
    "benchmark",
    "comparison_charts",
    "comparison_downloads",
    "comparison_player",
    "comparison_table",
    "paper_experiments",
    "parameter_sweep",
    "pick_runs",
    "saved_experiments",
    "views",
]
