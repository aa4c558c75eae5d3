"""Rerun one of the papers' experiments."""

import argparse

from tracking.cli import options
from tracking.errors import InputError


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("experiment", nargs="?", metavar="EXPERIMENT", help="leave it out to list them")
    parser.add_argument("sources", nargs="*", metavar="FOLDER", help="OTB-style sequences, or demo:NAME")
    parser.add_argument("--preset", default="paper", metavar="NAME", help="paper or tuned (default: paper)")
    options.add_only(parser, "those of the paper")
    parser.add_argument("--all", action="store_true", help="use every sequence")
    options.add_batch(parser, jitter=0.05)


def run(arguments: argparse.Namespace) -> None:
    from tracking.analysis.noise import verdict
    from tracking.analysis.papers import EXPERIMENTS, by_sequence
    from tracking.analysis.sweeps import MEASURES

    if arguments.experiment is None:
        for name, experiment in EXPERIMENTS.items():
            print(f"{name:<13}{experiment.question}")
        return
    if arguments.experiment not in EXPERIMENTS:
        raise InputError(f"There is no experiment {arguments.experiment!r}. Choose from {', '.join(EXPERIMENTS)}.")
    if not arguments.sources:
        raise InputError("Give a folder of sequences, or demo:NAME, to run the experiment on.")
    experiment, sequences = EXPERIMENTS[arguments.experiment], options.annotated(arguments.sources, arguments.only)
    if not (arguments.all or arguments.only):
        sequences = [sequence for sequence in sequences if experiment.uses(sequence.name)] or sequences
    planned = experiment.plan(sequences, arguments.preset, seeds=arguments.seeds, jitter=arguments.jitter)
    table = options.execute(planned, arguments)
    print(f"{experiment.source}. {MEASURES[experiment.measure]}, {arguments.preset} preset")
    options.show(by_sequence(table, experiment.measure, rivals=experiment.rivals), index=True)
    options.show(experiment.summary(table))
    print(verdict(table, experiment.measure, experiment.reference), experiment.note)
    if experiment.missing:
        print(f"Left out, because the installed OpenCV lacks it: {', '.join(experiment.missing)}.")
