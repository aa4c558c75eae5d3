import re
from pathlib import Path

import pytest

from tests.runs.conftest import clip, empty_home, folder, updates  # noqa: F401
from tracking.trackers import registry

DOCS = Path(__file__).parents[2] / "docs"


def python_blocks(page):
    return re.findall(r"```python\n(.*?)```", (DOCS / page).read_text("utf-8"), re.DOTALL)


def example_tracker():
    return next(block for block in python_blocks("library.md") if "tracking.register" in block)


@pytest.fixture(autouse=True)
def own_registry(monkeypatch):
    """What a test registers, or names as a plugin, ends with it."""
    monkeypatch.setattr(registry, "_entries", dict(registry._entries))
    monkeypatch.setenv("TRACKLENS_TRACKERS", "")
