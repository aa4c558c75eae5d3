"""Lessons: preparing them, stepping through them, writing each as a file, and checking a class's hand-ins."""

import statistics
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from benchmarks.browser_driver import App, chromium, serve
from benchmarks.common import Context, Figure, seconds
from benchmarks.runs import call
from tracking.lessons.files import file_text
from tracking.lessons.lesson import lessons
from tracking.lessons.work import KIND, Attempt, Coursework, HandIn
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
            turned = f"document.querySelector('.st-key-revealed') && {SHOWN}"
            steps.append(app.settle().seconds_until(partial(app.page.keyboard.press, "PageDown"), turned, False))
            app.press("All lessons")
        files, picker = _hand_ins(context), app.press("Check a class").page.locator("input[type=file]")
        checking = seconds(lambda: (picker.set_input_files(files), app.page.locator("tbody tr").first.wait_for()))
    runs = f"{len(files)} files, no two alike"
    yield Figure("Check a class's hand-ins", "browser", runs, checking, "s", 60, peer=f"{3 * len(files)} new runs")
    pages = [context.scratch / f"{name}.html" for name in names]
    slowest = max(seconds(partial(call, "lessons", page.stem, "--out", str(page))) for page in pages)
    yield Figure("Write a lesson as one file, at the slowest", "command line", subject, slowest, "s")
    yield Figure(
        "The largest of those files",
        "command line",
        subject,
        max(page.stat().st_size for page in pages) / 1e6,
        "MB",
        20,
    )
    typical = f"median {statistics.median(openings):.2f} s"
    yield Figure("Open a prepared lesson, at the slowest", "browser", subject, max(openings), "s", 2, peer=typical)
    yield Figure("Next screen of a lesson", "browser", subject, 1000 * statistics.median(steps), "ms")


def _hand_ins(context: Context) -> list[Path]:
    lesson, paths = lessons()["particles"], []
    for number in range(2 if context.quick else 30):
        done = Coursework(lesson.title, recipes={lesson.steps[-1].key: Attempt({"reach": 1 + number / 20})})
        paths.append(context.scratch / f"hand-in-{number}.json")
        paths[-1].write_text(file_text(KIND, HandIn(f"Student {number}", {lesson.name: done})), "utf-8")
    return paths
