from functools import cache

import pytest

from tests.drift import toys
from tracking.trackers import registry


@pytest.fixture(autouse=True)
def toy_trackers(monkeypatch):
    monkeypatch.setattr(registry, "_entries", dict(registry._entries))
    for tracker in (toys.Blind, toys.Scoring, toys.Telling):
        registry.register(tracker.__name__.lower(), tracker)


@pytest.fixture(scope="session")
def clip(tmp_path_factory):
    return cache(lambda trouble: toys.film(tmp_path_factory.mktemp(trouble), trouble))
