import re
from pathlib import Path

import pytest

from tracking.sequences.scenes import DEMOS, Scene

DOCS = Path(__file__).parents[2] / "docs"


@pytest.mark.parametrize(
    ("page", "files"),
    [("exports.md", ["both.gif", "brightness.mp4", "report.html", "run.mp4"]), ("scenes.md", [])],
)
def test_the_examples_run(page, files, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names = {}
    exec("".join(re.findall(r"```python\n(.*?)```", (DOCS / page).read_text("utf-8"), re.DOTALL)), names)
    assert names["run"].metrics["auc"] > 0
    assert sorted(path.name for path in tmp_path.iterdir()) == files


def test_every_demo_and_setting_is_listed():
    manual = (DOCS / "scenes.md").read_text("utf-8")
    assert all(f"| `demo:{name}` | {demo.summary} |" in manual for name, demo in DEMOS.items())
    assert all(f"| `{name}` |" in manual for name in Scene.declarations())
