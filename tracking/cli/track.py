"""Track one target through one sequence."""

import argparse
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
    options.add_input(parser)


def run(arguments: argparse.Namespace) -> None:
    from tracking.analysis.metrics import TITLES
    from tracking.runs import Recipe, run_recipe

    for path in (arguments.out, arguments.video, arguments.report):
        options.check_output(path, [arguments.source], arguments.truth)
    if arguments.video and arguments.video.suffix.lower() not in (".mp4", ".gif"):
        raise InputError(f"A video's name ends in .mp4 or .gif, unlike {arguments.video}.")
    sequence = options.open_input(arguments.source, arguments)
    box, changes = options.start_box(arguments), options.changes(arguments)
    recipe = Recipe.of(sequence, arguments.tracker, box, arguments.preset, arguments.seed, changes)
    with options.progress_bar("Tracking", "frames") as progress:
        result = run_recipe(recipe, progress, sequence)
        progress(len(result), len(result))

    lost = sum(status == "lost" for status in result.statuses)
    print(f"{result.label} on {sequence.name}: {len(result)} frames at {result.fps:.0f} fps, {lost} of them lost")
    for name, value in result.metrics.items():
        print(f"  {TITLES[name]:<18}{value:8.3f}")
    if arguments.out:
        from tracking.exports import boxes_text

        options.save(arguments.out, boxes_text(result, "otb" if arguments.out.suffix.lower() == ".txt" else "csv"))
    if arguments.video:
        from tracking.exports import export_video

        with options.progress_bar(f"Saving {arguments.video}", "frames") as progress:
            export_video(result, arguments.video, progress=progress)
    if arguments.report:
        from tracking.exports import export_report

        with options.progress_bar(f"Saving {arguments.report}", "frames") as progress:
            export_report(result, arguments.report, progress=progress)
