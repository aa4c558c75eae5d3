"""Score trackers on every annotated sequence in a folder."""

import argparse
from pathlib import Path

from tracking.cli import batches, options


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("sources", nargs="+", metavar="FOLDER", help="a data set as it is downloaded, or demo:NAME")
    parser.add_argument(
        "--tracker",
        "--trackers",
        action="append",
        metavar="NAME[:PRESET][:KEY=VALUE],...",
        help="or none, to score only --rivals (default: the papers' trackers, and csrt where OpenCV has it)",
    )
    parser.add_argument("--preset", default="tuned", metavar="NAME", help="where a tracker names none (default: tuned)")
    parser.add_argument("--rivals", type=Path, metavar="FOLDER", help="other trackers' results, a folder for each")
    options.add_only(parser)
    batches.add_protocol(parser)
    parser.add_argument("--measure", help="the measure to list by sequence (default: the protocol's first)")
    parser.add_argument("--causes", action="store_true", help="also count the frames that each tracker lost, by cause")
    options.add_columns(parser)
    batches.add_batch(parser, jitter=0, out="benchmark.csv")


def run(arguments: argparse.Namespace) -> None:
    from tracking.analysis import reports
    from tracking.analysis.axes import YARDSTICK, usual_trackers
    from tracking.analysis.noise import verdict
    from tracking.analysis.results import check_measure
    from tracking.analysis.sweeps import plan_benchmark
    from tracking.figures.inspection.catalog import experiments

    sequences = options.annotated(arguments.sources, arguments.only, arguments.columns)
    planned = plan_benchmark(
        sequences,
        [] if arguments.tracker == ["none"] else arguments.tracker and ",".join(arguments.tracker),
        rivals=arguments.rivals,
        preset=arguments.preset,
        seeds=arguments.seeds,
        jitter=arguments.jitter,
        protocol=arguments.protocol,
    )
    measure = arguments.measure or planned.protocol.measures[0]
    check_measure(measure, planned.protocol)
    table = batches.execute(planned, sequences, arguments)
    sheets = [
        reports.overall(table),
        reports.by_sequence(table, measure, [each.table for each in experiments().values()]),
        reports.by_attribute(table, measure),
    ]
    if arguments.causes:
        rows = reports.diagnosed_rows(table)
        with options.progress_bar("Diagnosing", "runs") as progress:
            lost = reports.frames_lost([planned.recipes[row] for row in rows], progress)
        sheets.append(reports.by_cause(table.loc[rows], lost))
    batches.report(table, list(filter(None, sheets)), measure, sequences, arguments)
    print(verdict(table, measure))
    if not arguments.tracker and YARDSTICK not in usual_trackers():
        print("CSRT is left out: it needs opencv-contrib-python-headless in place of opencv-python-headless.")
