"""Score trackers on every annotated sequence in a folder."""

import argparse

from tracking.cli import options


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("sources", nargs="+", metavar="FOLDER", help="OTB-style sequences, or demo:NAME")
    parser.add_argument(
        "--tracker",
        "--trackers",
        action="append",
        metavar="NAME[:PRESET][:KEY=VALUE],...",
        help="default: mkb, wmil, and csrt where OpenCV has it",
    )
    parser.add_argument("--preset", default="tuned", metavar="NAME", help="where a tracker names none (default: tuned)")
    options.add_only(parser)
    parser.add_argument("--measure", default="auc", help="the measure to list by sequence (default: auc)")
    options.add_batch(parser, jitter=0, out="benchmark.csv")


def run(arguments: argparse.Namespace) -> None:
    from tracking.analysis.noise import check_measure, verdict
    from tracking.analysis.papers import by_sequence, overall
    from tracking.analysis.sweeps import MEASURES, plan
    from tracking.trackers.registry import entries

    check_measure(arguments.measure)
    sequences = options.annotated(arguments.sources, arguments.only)
    grid = {"tracker": arguments.tracker and ",".join(arguments.tracker)}
    planned = plan(sequences, "mkb", grid, preset=arguments.preset, seeds=arguments.seeds, jitter=arguments.jitter)
    table = options.execute(planned, arguments)
    print(MEASURES[arguments.measure])
    options.show(by_sequence(table, arguments.measure), index=True)
    options.show(overall(table))
    print(verdict(table, arguments.measure))
    if not arguments.tracker and "csrt" not in entries():
        print("CSRT is left out: it needs opencv-contrib-python-headless in place of opencv-python-headless.")
