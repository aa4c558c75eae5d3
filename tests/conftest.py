import tempfile

import pytest
from hypothesis import settings

from tracking.runs.warmup import COMPILED, warm

settings.register_profile("quick", derandomize=True, deadline=None, max_examples=25, database=None)
settings.load_profile("quick")


def pytest_xdist_setupnodes():
    """Compile the trackers once, before the processes that share out the tests would each do so."""
    with tempfile.TemporaryDirectory() as folder, pytest.MonkeyPatch.context() as patch:
        patch.setenv("TRACKLENS_HOME", folder)
        for family in COMPILED:
            warm(family)


@pytest.fixture(scope="session", autouse=True)
def home(tmp_path_factory):
    """Keep everything that the tests store out of the user's own data folder."""
    folder = tmp_path_factory.mktemp("home")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("TRACKLENS_HOME", str(folder))
        patch.delenv("TRACKLENS_DATA", raising=False)
        yield folder
