"""Kill a busy server, or its workers, at random moments, and count what is lost, wrong or left running.

The server is a process that makes the app's own calls without pause, and prints each one that has returned.
"""

import itertools
import json
import random
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import numpy as np
import psutil

import tracking
from benchmarks.common import Context, Figure
from tracking.runs import History, Recipe, cached_run, run_recipe, start_run
from tracking.sequences import Library

KILLS, LONGEST_LIFE = 50, 1.0


def measure(context: Context) -> Iterator[Figure]:
    video, dice = context.long_clip(40, (320, 180)).path, random.Random(0)
    kills = 2 if context.quick else KILLS
    saved = lost = wrong = runs = survivors = 0
    for number in range(kills):
        owner = f"visitor {number}"
        confirmed, left = _kill_midway(video, owner, dice.uniform(0, LONGEST_LIFE), workers_first=number % 2 == 1)
        survivors += left
        saved += len(confirmed)
        lost += sum(not _is_kept(owner, *item) for item in confirmed)
        library = Library(owner, None)
        lost += sum(len(library.open(entry.id)) < 1 for entry in library.entries() if entry.kind == "upload")
        for item in History(owner).list()[:2]:  # The latest are those that the kill could touch.
            runs += 1
            wrong += not _is_right(item.recipe)
    title = f"{kills} kills"
    yield Figure("Uploads, annotations and recipes lost", "library", f"{title}, {saved} saved", lost, "", 0)
    yield Figure("Partial or wrong runs served", "library", f"{title}, {runs} runs checked", wrong, "", 0)
    yield Figure("Workers that outlive the server", "library", title, survivors, "", 0)


def _box(number: int) -> tracking.Box:
    return tracking.Box(100 + number % 50, 50, 30, 60)


def _work(video: Path, owner: str) -> None:
    library, history = Library(owner, None), History(owner)
    for number in itertools.count():
        with video.open("rb") as stream:
            [entry] = library.add([(video.name, stream)])
        print(json.dumps(["upload", entry.id, number]), flush=True)
        sequence = library.open(entry.id)
        recipe = Recipe.of(sequence, "pf", _box(number), seed=random.randrange(2**32))
        history.add(recipe)
        print(json.dumps(["recipe", recipe.key, number]), flush=True)
        job = start_run(recipe, owner)
        library.set_key(entry.id, 1, _box(number))
        print(json.dumps(["truth", entry.id, number]), flush=True)
        job.wait(0.03)


def _kill_midway(video: Path, owner: str, delay: float, workers_first: bool) -> tuple[list[list], int]:
    """What the server had confirmed, and how many of its workers survived it."""
    command = [sys.executable, "-m", "benchmarks.kills", str(video), owner]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, cwd=Path(__file__).parents[1]) as process:
        assert process.stdout
        first, server = process.stdout.readline(), psutil.Process(process.pid)
        time.sleep(delay)
        if workers_first:
            for worker in server.children():
                with suppress(psutil.NoSuchProcess):
                    worker.kill()
            time.sleep(delay / 2)
        workers = server.children()
        process.kill()
        lines = [first, *process.stdout]
    deadline = time.monotonic() + 5
    while (alive := sum(map(_is_alive, workers))) and time.monotonic() < deadline:
        time.sleep(0.02)
    return [json.loads(line) for line in lines if line.endswith("\n")], alive


def _is_alive(process: psutil.Process) -> bool:
    with suppress(psutil.NoSuchProcess):
        return process.status() != psutil.STATUS_ZOMBIE
    return False


def _is_kept(owner: str, kind: str, name: str, number: int) -> bool:
    if kind == "recipe":
        return History(owner).get(name) is not None
    with suppress(tracking.InputError):
        keys = Library(owner, None).target(name).keys
        return kind == "upload" or keys == {1: _box(number)}
    return False


def _is_right(recipe: Recipe) -> bool:
    """Whether the run, from whatever the cache holds, equals the bare tracker's."""
    run, tracker = cached_run(recipe) or run_recipe(recipe), tracking.create("pf", seed=recipe.seed)
    steps = [tracker.init(run.sequence[0], recipe.box), *map(tracker.update, run.sequence.frames(1))]
    return np.array_equal(run.boxes, [step.box for step in steps]) and run.inspect(-1).box == steps[-1].box


if __name__ == "__main__":
    _work(Path(sys.argv[1]), sys.argv[2])
