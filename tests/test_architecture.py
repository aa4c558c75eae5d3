import ast
import re
from pathlib import Path

import pytest

PACKAGE = Path(__file__).parents[1] / "tracking"
LAYERS = ["errors", "limits", "storage", "geometry", "trackers", "sequences", "runs", "analysis", "figures"]
LAYERS += ["explanations", "exports", "lessons", "ui", "cli"]


def imported(nodes):
    for node in nodes:
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield from (f"{node.module}.{alias.name}" for alias in node.names)


@pytest.mark.parametrize("layer", LAYERS)
def test_imports_point_one_way(layer):
    files = [*PACKAGE.glob(f"{layer}.py"), *PACKAGE.glob(f"{layer}/**/*.py")]
    above = {f"tracking.{name}" for name in LAYERS[LAYERS.index(layer) + 1 :]}
    if layer != "ui":
        above.add("streamlit")
    assert files
    for file in files:
        tree = ast.parse(file.read_text(encoding="utf-8"))
        nodes = tree.body if file == PACKAGE / "runs" / "run.py" else ast.walk(tree)
        assert not [name for name in imported(nodes) if any(f"{name}.".startswith(f"{top}.") for top in above)], file


@pytest.mark.parametrize("layer", ["analysis", "figures", "ui"])
def test_general_code_knows_no_tracker(layer):
    particular = re.compile(r"tracking\.trackers\.(mkb|wmil|parts|search|baselines)|tracking\.explanations\.")
    files = {file: file.read_text("utf-8") for file in PACKAGE.glob(f"{layer}/**/*.py")}
    assert not [
        file for file, code in files.items() if particular.search(code) or re.search(r"entry\.family (==|!=|in) ", code)
    ]
