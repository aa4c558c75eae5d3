"""Rerun one of the papers' experiments."""

import argparse

from tracking.cli import batches, options
from tracking.errors import InputError


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("experiment", nargs="?", metavar="EXPERIMENT", help="leave it out to list them")
    parser.add_argument("sources", nargs="*", metavar="FOLDER", help="OTB-style sequences, or demo:NAME")
    parser.add_argument("--preset", default="paper", metavar="NAME", help="only paper gives a verdict (default: paper)")
    options.add_only(parser, "those of the paper")
    parser.add_argument("--all", action="store_true", help="use every sequence")
    options.add_columns(parser)
    batches.add_batch(parser, jitter=0.05)


def run(arguments: argparse.Namespace) -> None:
    from tracking.analysis import reports
    from tracking.analysis.noise import verdict
    from tracking.analysis.papers import PAPER
    from tracking.figures.inspection.catalog import experiments

    known = experiments()
    if arguments.experiment is None:
        for name, experiment in known.items():
            print(f"{name:<13}{experiment.question}")
        return
    if arguments.experiment not in known:
        raise InputError(f"There is no experiment {arguments.experiment!r}. Choose from {', '.join(known)}.")
    if not arguments.sources:
        raise InputError("Give a folder of sequences, or demo:NAME, to run the experiment on.")
    experiment, sequences = (
        known[arguments.experiment],
        options.annotated(arguments.sources, arguments.only, arguments.columns),
    )
    if not (arguments.all or arguments.only):
        sequences = [sequence for sequence in sequences if experiment.uses(sequence.name)] or sequences
    planned = experiment.plan(sequences, arguments.preset, seeds=arguments.seeds, jitter=arguments.jitter)
    table, measure = batches.execute(planned, sequences, arguments), experiment.measure
    print(f"{experiment.source}, {arguments.preset} preset. {experiment.question}\n")
    sheets = [reports.by_sequence(table, measure, [experiment.table], experiment.rivals)]
    if arguments.preset.lower() == PAPER:
        sheets.append(reports.verdicts(table, measure, experiment))
        conclusion = f"{verdict(table, measure, experiment.reference)} {experiment.note}"
    else:
        conclusion = f"These runs use the {arguments.preset} preset, so they give no verdict on the paper."
    batches.report(table, sheets, measure, sequences, arguments, experiment.reference)
    print(conclusion.strip())
    if experiment.missing:
        print(f"Left out, because the installed OpenCV lacks it: {', '.join(experiment.missing)}.")
