import pytest

from benchmarks.drift_cases import KINDS, Case
from tracking.trackers import registry


@pytest.fixture(autouse=True)
def forget_mistaught_trackers(monkeypatch):
    monkeypatch.setattr(registry, "_entries", dict(registry._entries))


@pytest.fixture
def failing():
    """A paper preset's run on the first fair scene of a kind that it fails on, with that case."""

    def find(cause, tracker):
        kind = next(kind for kind in KINDS if kind.cause == cause)
        cases = (Case(kind, tracker, "paper", seed) for seed in range(12))
        case = next(case for case in cases if case.run().overlaps[-5:].max() < 0.2 and case.is_fair())
        return case.run(), case

    return find
