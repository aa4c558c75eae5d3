"""Try values of one or two parameters, and say which differences are beyond chance."""

import argparse

from tracking.cli import batches, options
from tracking.errors import InputError


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("sources", nargs="+", metavar="SOURCE", help="a sequence, or a folder of several")
    parser.add_argument(
        "--vary",
        action="append",
        required=True,
        metavar="KEY[=VALUES]",
        help="a parameter, scene.SETTING, tracker or without, with values as 1,2,5 or LOW:HIGH:COUNT; once or twice",
    )
    options.add_tracker(parser)
    parser.add_argument(
        "--measure", help="what to rank by (default: the protocol's first, or confidence without ground truth)"
    )
    options.add_only(parser)
    options.add_input(parser)
    batches.add_protocol(parser)
    batches.add_batch(parser, jitter=0.05)


def run(arguments: argparse.Namespace) -> None:
    from tracking.analysis import reports
    from tracking.analysis.noise import verdict
    from tracking.analysis.results import check_measure
    from tracking.analysis.sweeps import plan

    sequences = options.inputs(arguments)
    grid = {name: values if sign else None for name, sign, values in (text.partition("=") for text in arguments.vary)}
    if len(grid) < len(arguments.vary):
        raise InputError("Name each parameter once, with all its values: --vary KEY=1,2,5.")
    planned = plan(
        sequences,
        arguments.tracker,
        grid,
        preset=arguments.preset,
        seeds=arguments.seeds,
        jitter=arguments.jitter,
        box=options.start_box(arguments),
        parameters=options.changes(arguments),
        protocol=arguments.protocol,
    )
    scored = any(sequence.truth is not None for sequence in sequences)
    measure = arguments.measure or (planned.protocol.measures[0] if scored else "confidence")
    check_measure(measure, planned.protocol)
    table = batches.execute(planned, sequences, arguments)
    batches.report(table, [reports.verdicts(table, measure)], measure, sequences, arguments)
    print(verdict(table, measure))
