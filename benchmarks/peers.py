"""The tracker that a Python user would pick instead."""

import tracking
from tracking.sequences import Sequence
from tracking.trackers.registry import entries


def csrt_seconds(sequence: Sequence) -> float | None:
    """CSRT's own time for one pass, without decoding, where the installed OpenCV has it."""
    return len(sequence) / tracking.track(sequence, "csrt").fps if "csrt" in entries() else None
