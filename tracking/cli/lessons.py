"""Prepare the lessons before class, so that each opens at once, or write one as a file that needs no server."""

import argparse
from typing import TYPE_CHECKING

from tracking.errors import InputError

if TYPE_CHECKING:
    from tracking.lessons.lesson import Lesson
    from tracking.runs import Recipe


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "names",
        nargs="*",
        metavar="NAME",
        help="a built-in lesson's name, or the title of one of the host's own (default: every built-in one)",
    )
    parser.add_argument("--out", metavar="FILE.html", help="write the lesson to this file")


def run(arguments: argparse.Namespace) -> None:
    from tracking.lessons.lesson import lessons
    from tracking.lessons.offline import export_lesson
    from tracking.lessons.shelf import Shelf
    from tracking.ui.visitors import HOST, library_of

    if arguments.out is not None and len(arguments.names) != 1:
        raise InputError(f"--out takes one lesson. Name it, as in: tracklens lessons drift --out {arguments.out}")
    shelf = Shelf(HOST)
    titles = {lesson.title.casefold(): lesson for lesson in reversed(shelf.listed())}
    for name in arguments.names or lessons():
        lesson = lessons().get(name.lower()) or titles.get(name.casefold()) or shelf.find(name)
        recipes = lesson.recipes(opener=library_of(HOST).open)
        if arguments.out is None:
            _prepare(lesson, recipes)
        else:
            export_lesson(lesson, recipes, arguments.out)


def _prepare(lesson: "Lesson", recipes: "dict[str, Recipe]") -> None:
    from tracking.figures.inspection.layers import prepare_layer
    from tracking.lessons.facts import facts_of, holds
    from tracking.runs import run_recipe
    from tracking.ui import proxies

    print(f"{lesson.name}: {lesson.title} ...", end=" ", flush=True)
    runs = {name: run_recipe(recipe) for name, recipe in recipes.items()}
    for each in runs.values():
        proxies.prepare(each.sequence)
    for screen in lesson.screens:
        for layer in screen.layers:
            prepare_layer(runs[screen.runs[0]], layer)
    facts = facts_of(lesson, runs)
    odd = [step.title for step in lesson.steps if not all(holds(claim, facts) for claim in step.claims)]
    print("ready" + "".join(f"\n  On this computer, “{title}” comes out differently from its text." for title in odd))
