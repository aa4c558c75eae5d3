import re
from pathlib import Path

MANUAL = (Path(__file__).parents[2] / "docs" / "drift.md").read_text("utf-8")


def test_the_worked_case_goes_as_the_manual_says():
    names = {}
    exec(re.search(r"```python\n(.*?)```", MANUAL, re.DOTALL)[1], names)
    run, episode, search = names["run"], names["episode"], names["search"]
    assert len(run.drifts()) == 1
    assert episode.cause == "hidden"
    assert names["update"].background_in_positives > 0.5
    assert search.cure.held >= 7
    assert search.control.held <= 1
    assert names["fork"].metrics["auc"] > run.metrics["auc"] + 0.2
