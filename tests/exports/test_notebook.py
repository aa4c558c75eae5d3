from pathlib import Path

import nbformat
from nbclient import NotebookClient


def test_the_example_notebook_runs_and_shows_its_run_in_the_player(tmp_path):
    notebook = nbformat.read(Path(__file__).parents[2] / "examples" / "tour.ipynb", as_version=4)
    NotebookClient(notebook, timeout=600, resources={"metadata": {"path": str(tmp_path)}}).execute()
    shown = [output.get("data", {}) for cell in notebook.cells for output in cell.get("outputs", [])]
    assert any("mountStandalone" in data.get("text/html", "") for data in shown)
    assert any("image/png" in data for data in shown)
    assert "mountStandalone" in (tmp_path / "report.html").read_text("utf-8")
