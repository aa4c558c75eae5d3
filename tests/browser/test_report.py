import pytest

import tracking
from tracking.exports import export_report
from tracking.runs import import_result

HOSTILE = '</script></title><img src=x onerror="hacked()"> $x "é"'


@pytest.fixture
def offline(browser, tmp_path):
    """Opens report.html with no network. The test fails if the page asks for anything else, or has an error."""
    context, faults = browser.new_context(offline=True, viewport={"width": 1366, "height": 768}), []
    page, address = context.new_page(), (tmp_path / "report.html").as_uri()
    page.set_default_timeout(120_000)
    page.on("pageerror", lambda error: faults.append(error))
    page.on("request", lambda asked: asked.url.startswith((address, "data:", "blob:")) or faults.append(asked.url))
    yield lambda: page.goto(address) and page
    context.close()
    assert not faults


@pytest.fixture
def sequence():
    return tracking.open_sequence("scene:frames=60,resolution=180").changed(name=HOSTILE)


def test_the_report_plays_offline_and_its_charts_seek(offline, sequence, tmp_path):
    run = tracking.track(sequence, "pf")
    export_report([run, import_result(sequence, sequence.truth, HOSTILE)], tmp_path / "report.html")
    page = offline()
    page.locator(".tl-player[data-frame='0'][data-runs='2']").wait_for()
    assert page.locator("h1").inner_text() == HOSTILE
    scores = page.locator("table").first.inner_text()
    assert HOSTILE in scores
    assert f"{run.metrics['auc']:.3g}" in scores
    assert page.locator("img").count() == 0

    page.locator(".tl-play").click()
    page.wait_for_function("() => document.querySelector('.tl-player').dataset.frame > 10")
    page.locator(".tl-play").click()

    page.wait_for_function("() => document.querySelectorAll('.tl-chart[data-drawn]').length === 3")
    plot = page.locator(".tl-chart .nsewdrag").last
    plot.click(position={"x": 0.75 * plot.bounding_box()["width"], "y": 20}, force=True)
    page.wait_for_function("() => Math.abs(document.querySelector('.tl-player').dataset.frame - 44) <= 2")


def test_a_report_without_ground_truth_shows_confidence_alone(offline, sequence, tmp_path):
    export_report(tracking.track(sequence.with_truth(None), "pf", box=sequence.truth[0]), tmp_path / "report.html")
    page = offline()
    page.locator(".tl-chart[data-drawn]").wait_for()
    assert page.locator(".tl-chart").count() == 1
    assert "AUC" not in page.locator("body").inner_text()


def test_two_runs_in_a_notebook_play_apart(offline, sequence, tmp_path):
    cells = [tracking.track(sequence, "pf", seed=seed)._repr_html_() for seed in (0, 1)]
    (tmp_path / "report.html").write_text('<meta charset="utf-8">' + "".join(cells), "utf-8")
    first, second = offline().main_frame.child_frames
    for frame in (first, second):
        frame.locator(".tl-player[data-frame='0'][data-runs='1']").wait_for()
        assert frame.evaluate("document.documentElement.scrollHeight <= innerHeight"), "it must fit its frame"
    first.locator(".tl-play").click()
    first.wait_for_function("() => document.querySelector('.tl-player').dataset.frame > 5")
    assert second.locator(".tl-player").get_attribute("data-frame") == "0"
