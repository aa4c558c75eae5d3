"""The options and output that benchmark, sweep and paper share."""

import argparse
import sys
from pathlib import Path
from typing import TYPE_CHECKING

from tracking.cli import options
from tracking.errors import InputError

if TYPE_CHECKING:
    import pandas as pd

    from tracking.analysis.reports import Sheet
    from tracking.analysis.sweeps import Plan
    from tracking.sequences import Sequence


def add_batch(parser: argparse.ArgumentParser, jitter: float, out: str | None = None) -> None:
    group = parser.add_argument_group("repeats and output")
    group.add_argument("--seeds", type=int, default=3, metavar="N", help="repeats of each setting (default: 3)")
    group.add_argument(
        "--jitter",
        type=float,
        default=jitter,
        metavar="SHARE",
        help=f"how far a repeat moves the start box, as a share of its size (default: {jitter:g})",
    )
    group.add_argument("--workers", type=int, metavar="N", help="processes to use (default: all cores)")
    group.add_argument("--scheduler", metavar="ADDRESS", help="run on this Dask cluster")
    default = f" (default: {out})" if out else ""
    group.add_argument("--out", type=Path, default=out, metavar="FILE", help=f"save a CSV row for each run{default}")
    group.add_argument(
        "--report",
        type=Path,
        metavar="FOLDER",
        help="save every chart as SVG, PNG and PDF, and every table as CSV, Markdown and LaTeX",
    )
    group.add_argument("--results", type=Path, metavar="FOLDER", help="save every run's boxes")
    group.add_argument("--layout", choices=("otb", "got10k", "csv"), default="otb", help="of --results (default: otb)")


def add_protocol(parser: argparse.ArgumentParser) -> None:
    about = "otb, got10k, lasot, or vot, which restarts after a failure (default: the data set's own one-pass protocol)"
    parser.add_argument("--protocol", metavar="NAME", help=about)


def execute(plan: "Plan", sequences: "list[Sequence]", arguments: argparse.Namespace) -> "pd.DataFrame":
    """Run a sweep with a progress bar, and save its table and boxes if the options ask for them."""
    from tracking.analysis.results import failures
    from tracking.exports import check_output, saving
    from tracking.exports.layouts import save_results
    from tracking.exports.tables import table_csv

    _check_rivals_are_spared(arguments)
    if arguments.out:
        check_output(arguments.out, sequences)
    if arguments.report:
        check_output(arguments.report / "results.tex", sequences)
    with options.progress_bar("Tracking", "runs") as progress:
        progress(0, len(plan.recipes))
        table = plan.run(arguments.workers, arguments.scheduler, progress)
    for failure in failures(table):
        print(failure, file=sys.stderr)
    if arguments.out:
        with saving(arguments.out, sequences) as draft:
            draft.write_text(table_csv(table), "utf-8")
        print(f"Saved {arguments.out}", file=sys.stderr)
    if arguments.results:
        save_results(plan.runs(table), arguments.results, arguments.layout)
        print(f"Saved {arguments.results}", file=sys.stderr)
    return table


def _check_rivals_are_spared(arguments: argparse.Namespace) -> None:
    rivals = getattr(arguments, "rivals", None)
    for path in filter(None, (arguments.out, arguments.report, arguments.results) if rivals else ()):
        inside = path.resolve().is_relative_to(Path(str(rivals)).resolve())
        if inside or (path is arguments.results and Path(str(rivals)).resolve().is_relative_to(path.resolve())):
            raise InputError(f"Saving to {path} could replace the rivals' results in {rivals}. Save somewhere else.")


def report(
    table: "pd.DataFrame",
    sheets: "list[Sheet]",
    measure: str,
    sequences: "list[Sequence]",
    arguments: argparse.Namespace,
    reference: object = None,
) -> None:
    """Print the tables, and save them with the charts if the options ask for it."""
    for sheet in sheets:
        print(sheet.caption, sheet.printed().to_string(index=False), sep="\n", end="\n\n")
    if arguments.report is None:
        return
    from tracking.exports import saving
    from tracking.exports.publication import publication_files
    from tracking.figures.curves import result_charts

    for name, content in publication_files(result_charts(table, measure, reference), sheets):
        with saving(arguments.report / name, sequences) as draft:
            draft.write_bytes(content)
    print(f"Saved {arguments.report}", file=sys.stderr)
