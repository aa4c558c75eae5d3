import pytest

import tracking
from tracking.sequences.scenes import DEMOS


@pytest.mark.parametrize("tracker", ["mkb", "wmil"])
def test_the_first_demo_is_tracked_well(tracker):
    assert tracking.track(f"demo:{next(iter(DEMOS))}", tracker).metrics["success_rate"] > 0.9


@pytest.mark.parametrize("tracker", ["mkb", "wmil"])
def test_some_demo_makes_the_papers_settings_drift(tracker):
    runs = (tracking.track(f"demo:{name}", tracker, preset="paper") for name in DEMOS)
    assert any((run.overlaps < 0.1).sum() >= 30 for run in runs)
