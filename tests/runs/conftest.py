import pytest

import tracking
from tests.clips import moving_square, write_images
from tracking.runs import clear_cache
from tracking.trackers.protocol import Tracker


@pytest.fixture(autouse=True)
def empty_home(tmp_path, monkeypatch):
    monkeypatch.setenv("TRACKLENS_HOME", str(tmp_path / "home"))
    clear_cache()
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


PLUGIN = """\
import os, pathlib, random as other, threading, time
from dataclasses import dataclass
import cv2, numpy as np, tracking
from tracking import Step
HERE = pathlib.Path(__file__).parent
Settings = tracking.Parameters
{top}
class Mine(tracking.Tracker):
    parameters_type = Settings
    {members}
    def start(self, frame, box, random):
        self.box = box
        {start}
        return Step(box)
    def advance(self, frame, random):
        box = self.box
        {advance}
        return Step(box)
tracking.register("mine", Mine, title="Mine")
"""


@pytest.fixture
def plugin(tmp_path, monkeypatch):
    """Writes, or edits, the file of the tracker "mine"."""
    path = tmp_path / "plugin" / "mine.py"
    path.parent.mkdir()
    monkeypatch.setenv("TRACKLENS_TRACKERS", str(path))

    def write(advance, start="", top="", members=""):
        path.write_text(PLUGIN.format(advance=advance, start=start, top=top, members=members))
        return path.parent

    return write
