"""Sheets of filmstrips from which to label episodes. They show the boxes and the tracker's status, and no diagnosis."""

from collections.abc import Iterable
from itertools import islice
from pathlib import Path

import cv2
import numpy as np

from tracking.analysis.drift import Span
from tracking.analysis.drift.spans import true_boxes
from tracking.figures import style
from tracking.figures.drift.moments import enclosing
from tracking.figures.inspection.board import photo
from tracking.geometry import Box, Frame
from tracking.runs import Run

SIDE, ROWS = 180, 7


def write_sheets(episodes: Iterable[tuple[str, Run, Span]], folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    waiting = (_strip(*each) for each in episodes)
    for number, strips in enumerate(iter(lambda: list(islice(waiting, ROWS)), [])):
        cv2.imwrite(str(folder / f"{number:02}.png"), np.vstack(strips)[..., ::-1])


def _strip(title: str, run: Run, span: Span) -> Frame:
    """Nine frames through one window, so that motion shows."""
    early = max(min(span.start, span.loss - 8), span.loss - 40)
    moments = (early - 6, early, span.loss - 5, span.loss - 3, span.loss - 1, span.loss, span.loss + 2)
    frames = np.clip([*moments, span.loss + 7, span.loss + 18], 0, len(run) - 1)
    boxes = np.vstack([run.boxes[frames[2:7]], true_boxes(run)[frames[2:7]]])
    subject = enclosing(boxes[np.isfinite(boxes).all(axis=1)], 1.5)
    window = Box.around(*subject.center, *[max(subject.w, subject.h)] * 2)
    strip = np.hstack([_tile(run, frame, window) for frame in frames])
    heading = np.zeros((18, strip.shape[1], 3), np.uint8)
    cv2.putText(heading, f"{title}  onset {span.start}  loss {span.loss}", (2, 14), 0, 0.5, (255, 255, 255))
    return np.vstack([heading, strip])


def _tile(run: Run, frame: int, window: Box) -> Frame:
    truth, note = Box(*true_boxes(run)[frame]), ""
    if np.abs(np.subtract(truth.center, window.center)).max() > window.w / 2:
        window, note = Box.around(*truth.center, window.w, window.h), " moved"
    tile = photo(run.sequence[frame], window, SIDE)
    for box, color in ((truth, style.TRUTH), (Box(*run.boxes[frame]), style.OBJECT)):
        if np.isfinite(box).all():
            corners = (np.array([box[:2], np.add(box[:2], box[2:])]) - window[:2]) * SIDE / window.w
            low, high = corners.round().astype(int).tolist()
            cv2.rectangle(tile, low, high, style.rgb(color))
    note += " LOST" * (run.statuses[frame] == "lost") + " absent" * bool(np.isnan(truth.x))
    for thickness, ink in ((3, 0), (1, 255)):
        cv2.putText(tile, f"{frame}{note}", (3, 13), 0, 0.42, (ink,) * 3, thickness)
    return tile
