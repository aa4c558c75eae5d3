"""Exports of a short small clip and a long HD one, against OpenCV decoding and writing the same frames bare."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

import cv2

import tracking
from benchmarks.common import Clip, Context, Figure, median_seconds, seconds
from tracking.exports import export_frame, export_report, export_video
from tracking.runs import import_result


def measure(context: Context) -> Iterator[Figure]:
    for clip in (context.short_clip(), context.long_clip(1000)):
        yield from _measure_clip(clip, context.scratch)


def _measure_clip(clip: Clip, folder: Path) -> Iterator[Figure]:
    sequence = tracking.open_sequence(clip.path, truth=clip.truth_path)
    run = import_result(sequence, clip.truth_path)
    described = f"{len(sequence):,} frames of {sequence.size[0]}×{sequence.size[1]}"
    peer = seconds(partial(_copy_with_opencv, clip.path, folder / "bare.mp4", sequence.size))
    for title, suffix, export in (
        ("MP4", "mp4", export_video),
        ("GIF", "gif", export_video),
        ("report", "html", export_report),
    ):
        path = folder / f"export.{suffix}"
        taken = seconds(partial(export, run, path))
        ratio = f"{taken / peer:.1f} × OpenCV's MPEG-4 copy"
        yield Figure(f"Export: {title}", "library", described, taken, "s", peer=ratio)
        yield Figure(f"Export: size of the {title}", "library", described, path.stat().st_size / 1e6, "MB")
    yield Figure("Export: PNG", "library", described, 1000 * median_seconds(partial(export_frame, run, 20)), "ms")


def _copy_with_opencv(source: Path, copy: Path, size: tuple[int, int]) -> None:
    reader, writer = (
        cv2.VideoCapture(str(source)),
        cv2.VideoWriter(str(copy), cv2.VideoWriter.fourcc(*"mp4v"), 30, size),
    )
    while (frame := reader.read()[1]) is not None:
        writer.write(frame)
    reader.release()
    writer.release()
