import pytest

import tracking
from tests.clips import moving_square, write_images
from tracking.runs import jobs
from tracking.trackers.protocol import Tracker


@pytest.fixture(autouse=True)
def empty_home(tmp_path, monkeypatch):
    monkeypatch.setenv("TRACKLENS_HOME", str(tmp_path / "home"))
    jobs.forget_finished()
    return tmp_path / "home"


@pytest.fixture(scope="session")
def folder(tmp_path_factory):
    return write_images(tmp_path_factory.mktemp("clips") / "square", *moving_square(50))


@pytest.fixture
def clip(folder):
    return tracking.open_sequence(folder)


@pytest.fixture
def updates(monkeypatch):
    """The number of every frame that any tracker in this process is updated on."""
    seen, update = [], Tracker.update

    def counted(tracker, frame):
        seen.append(tracker.index + 1)
        return update(tracker, frame)

    monkeypatch.setattr(Tracker, "update", counted)
    return seen
