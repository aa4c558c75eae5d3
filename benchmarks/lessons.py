"""Lessons: preparing them all, then opening each and stepping through it."""

import statistics
from collections.abc import Iterator
from functools import partial

from benchmarks.browser_driver import App, chromium, serve
from benchmarks.common import Context, Figure, seconds
from benchmarks.runs import call
from tracking.lessons.lesson import lessons
from tracking.storage import home

SHOWN = """document.querySelector('.tl-player')?.dataset.runs && document.querySelector('.tl-chart')
    && !document.querySelector('.tl-chart[aria-busy=true]')"""


def measure(context: Context) -> Iterator[Figure]:
    names = list(lessons())[: 1 if context.quick else None]
    subject = f"{len(names)} lessons"
    yield Figure("Prepare the lessons", "command line", subject, seconds(partial(call, "lessons", *names)), "s")
    openings, steps = [], []
    with serve(home()) as server, chromium() as browser:
        app = App(browser, server).open("lessons")
        for name in names:
            openings.append(app.seconds_until(app.page.locator(f".st-key-start-{name} button").click, SHOWN, False))
            for phase in ("revealed", "predicting", "revealed"):
                turned = f"document.querySelector('.st-key-{phase}') && {SHOWN}"
                steps.append(app.settle().seconds_until(partial(app.page.keyboard.press, "PageDown"), turned, False))
            app.press("All lessons")
    typical = f"median {statistics.median(openings):.2f} s"
    yield Figure("Open a prepared lesson, at the slowest", "browser", subject, max(openings), "s", 2, peer=typical)
    yield Figure("Next screen of a lesson", "browser", subject, 1000 * statistics.median(steps), "ms")
