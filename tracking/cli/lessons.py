"""Prepare the lessons before class, so that each opens at once."""

import argparse


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("names", nargs="*", metavar="NAME", help="the lessons to prepare (default: all)")


def run(arguments: argparse.Namespace) -> None:
    from tracking.figures.inspection.layers import prepare_layer
    from tracking.lessons.facts import facts_of, holds
    from tracking.lessons.lesson import lesson_named, lessons
    from tracking.runs import run_recipe
    from tracking.ui import proxies

    for lesson in [lesson_named(name) for name in arguments.names or lessons()]:
        print(f"{lesson.name}: {lesson.title} ...", end=" ", flush=True)
        runs = {name: run_recipe(recipe) for name, recipe in lesson.recipes().items()}
        for each in runs.values():
            proxies.prepare(each.sequence)
        for screen in lesson.screens:
            for layer in screen.layers:
                prepare_layer(runs[screen.runs[0]], layer)
        facts = facts_of(lesson, runs)
        odd = [step.title for step in lesson.steps if not all(holds(claim, facts) for claim in step.claims)]
        print(
            "ready" + "".join(f"\n  On this computer, “{title}” comes out differently from its text." for title in odd)
        )
