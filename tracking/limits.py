"""The largest inputs that TrackLens takes. Each is checked before the work that it would cost."""

from tracking.errors import InputError

MEGABYTE = 2**20

UPLOAD_BYTES = 4096 * MEGABYTE
UNPACKED_BYTES = 16384 * MEGABYTE
IMAGE_BYTES = 512 * MEGABYTE
"""One frame's file. A multi-page TIFF may be as large as an upload."""
ANNOTATION_BYTES = 100 * MEGABYTE
FILES = 250_000
"""In one archive or folder."""
DEPTH = 32
"""Folders within folders."""
FRAMES = 100_000
PIXELS = 50_000_000
"""In one frame."""
SWEEP_RUNS = 5_000
CAMERAS = 32
"""At once, on one server."""
CAMERA_PIXELS = 1920 * 1088
CAMERA_FRAMES = 9000
"""The most that a browser holds of a camera's run: five minutes."""
LESSON_BYTES = 200 * MEGABYTE
"""All of one person's lessons."""
LESSON_STEPS = 100
LESSON_TEXT = 5_000
"""Letters in one question or answer."""
HAND_INS = 1_000


def check(what: str, value: float, limit: int, unit: str) -> None:
    """Refuse `what` if it is past a limit."""
    if value > limit:
        if unit == "bytes":
            value, limit, unit = -(-value // MEGABYTE), limit // MEGABYTE, "MB"
        raise InputError(f"{what} has {value:,.0f} {unit}, and the limit is {limit:,} {unit}.")
