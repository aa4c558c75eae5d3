"""Run every area's measurements, and print them as one Markdown table."""

import argparse
import importlib
import os
import platform
import sys
import tempfile
import traceback
from pathlib import Path

from benchmarks.common import Context, Figure


def areas() -> list[str]:
    """The modules here that define `measure`."""
    files = sorted(Path(__file__).parent.glob("[!_]*.py"))
    return [file.stem for file in files if "\ndef measure(" in file.read_text(encoding="utf-8")]


def row(figure: Figure) -> str:
    value = f"{figure.value:,.0f}" if abs(figure.value) >= 100 else f"{figure.value:.3g}"
    target = "" if figure.target is None else f"{'≥' if figure.at_least else '≤'} {figure.target:,g}"
    cells = figure.feature, figure.interface, figure.input, f"{value} {figure.unit}".strip()
    return "| " + " | ".join([*cells, target + ("" if figure.met else " (missed)"), figure.peer]) + " |"


def main() -> int:
    parser = argparse.ArgumentParser("python -m benchmarks", description=__doc__)
    parser.add_argument("areas", nargs="*", metavar="AREA", help=f"any of {', '.join(areas())}; by default all")
    parser.add_argument("--data", type=Path, help="a folder of OTB sequences, for the figures on real footage")
    parser.add_argument("--quick", action="store_true", help="tiny inputs, to check that the measurements work")
    options = parser.parse_args()
    if unknown := set(options.areas) - set(areas()):
        parser.error(f"no such area: {', '.join(sorted(unknown))}")
    print(f"{platform.system()} {platform.machine()}, {os.cpu_count()} cores, Python {platform.python_version()}\n")
    print("| Feature | Through | Input | Measured | Target | Peer |\n|---|---|---|---|---|---|")
    failed = False
    with tempfile.TemporaryDirectory(prefix="tracklens-benchmark-", ignore_cleanup_errors=True) as scratch:
        os.environ["TRACKLENS_HOME"] = str(Path(scratch, "home"))
        context = Context(options.data and options.data.absolute(), Path(scratch), options.quick)
        for area in options.areas or areas():
            try:
                for figure in importlib.import_module(f"benchmarks.{area}").measure(context):
                    print(row(figure), flush=True)
            except Exception:
                traceback.print_exc()
                failed = True
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())
