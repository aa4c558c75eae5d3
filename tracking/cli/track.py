"""Track one target through one sequence."""

import argparse
import sys
from pathlib import Path

from tracking.cli import options
from tracking.errors import InputError


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("source", metavar="SOURCE", help="a video, a folder of images, a zip, or demo:NAME")
    options.add_tracker(parser)
    parser.add_argument("--seed", type=int, default=0, metavar="N", help="default: 0")
    parser.add_argument("--out", type=Path, metavar="FILE", help="save the boxes: .csv, or .txt for OTB's layout")
    parser.add_argument("--video", type=Path, metavar="FILE", help="save the frames with their boxes: .mp4 or .gif")
    parser.add_argument("--report", type=Path, metavar="FILE", help="save an HTML page with the player and charts")
    parser.add_argument(
        "--layer",
        action="append",
        default=[],
        metavar="NAME",
        help="draw this in --video too: score, or what the tracker shows",
    )
    options.add_input(parser)


def run(arguments: argparse.Namespace) -> None:
    from tracking.analysis.metrics import TITLES, basis
    from tracking.exports import check_output, saving
    from tracking.runs import Recipe, run_recipe

    if arguments.video and arguments.video.suffix.lower() not in (".mp4", ".gif"):
        raise InputError(f"A video's name ends in .mp4 or .gif, unlike {arguments.video}.")
    if arguments.layer and not arguments.video:
        raise InputError("--layer draws in the video, so it needs --video.")
    sequence = options.open_input(arguments.source, arguments)
    as_csv = bool(arguments.out) and arguments.out.suffix.lower() != ".txt"
    paths = [path for path in (arguments.out, arguments.video, arguments.report) if path]
    for path in paths:
        check_output(path, [sequence], run_csv=as_csv and path is arguments.out)
    if len({path.resolve() for path in paths}) < len(paths):
        raise InputError("--out, --video and --report need different files.")
    box, changes = options.start_box(arguments), options.changes(arguments)
    recipe = Recipe.of(sequence, arguments.tracker, box, arguments.preset, arguments.seed, changes)
    with options.progress_bar("Tracking", "frames") as progress:
        result = run_recipe(recipe, progress, sequence)
        progress(len(result), len(result))

    lost = sum(status == "lost" for status in result.statuses)
    frames = f"{len(result)} frames" + (f" from frame {sequence.start}" if sequence.start else "")
    print(f"{result.label} on {sequence.name}: {frames} at {result.fps:.0f} fps, {lost} of them lost")
    for name, value in result.metrics.items():
        print(f"  {TITLES[name]:<18}{value:8.3f}")
    if result.metrics:
        print(f"  {basis(sequence)}")
    if arguments.out:
        from tracking.exports import boxes_text

        with saving(arguments.out, [sequence], as_csv) as draft:
            draft.write_text(boxes_text(result, "csv" if as_csv else "otb"), "utf-8")
        print(f"Saved {arguments.out}", file=sys.stderr)
    if arguments.video:
        from tracking import figures
        from tracking.exports import Overlays, export_video

        overlays = Overlays(layers=tuple(figures.map_layer(result, name) for name in arguments.layer))
        with options.progress_bar(f"Saving {arguments.video}", "frames") as progress:
            export_video(result, arguments.video, overlays, progress=progress)
    if arguments.report:
        from tracking.exports import export_report

        with options.progress_bar(f"Saving {arguments.report}", "frames") as progress:
            export_report(result, arguments.report, progress=progress)
