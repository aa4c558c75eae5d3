import pytest

import tracking
from tests.inspection.clips import TRACKERS, write_blackout


@pytest.fixture(scope="session")
def clip(tmp_path_factory):
    return tracking.open_sequence(write_blackout(tmp_path_factory.mktemp("clips") / "blackout")[0])


@pytest.fixture(params=TRACKERS, ids="-".join)
def run(clip, request):
    return tracking.track(clip, request.param[0], preset=request.param[1])


@pytest.fixture(params=["tuned", "paper"])
def mkb(clip, request):
    return tracking.track(clip, "mkb", preset=request.param)


@pytest.fixture(params=["tuned", "paper"])
def wmil(clip, request):
    return tracking.track(clip, "wmil", preset=request.param)
