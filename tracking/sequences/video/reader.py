"""Frames of a video by number, each equal to what decoding from the start gives."""

import threading
from bisect import bisect_right
from collections.abc import Iterator
from functools import cached_property

import cv2
import numpy as np
from av.video.frame import VideoFrame
from cachetools import FIFOCache
from numpy.typing import NDArray

from tracking import limits
from tracking.errors import InputError
from tracking.geometry import Frame
from tracking.sequences.files import File
from tracking.sequences.freshness import unchanged
from tracking.sequences.reader import Reader
from tracking.sequences.video.color import Converter
from tracking.sequences.video.decoder import Decoder
from tracking.sequences.video.index import VideoIndex, index_of

RECENT_BYTES = 48 * limits.MEGABYTE
LOOK_BACK = 12
"""Frames before a requested one that are kept too, since users step backwards."""
CURSORS = 2
"""So that playing through a clip and looking at another part of it do not undo each other's seeks."""
AWAKE_PIXELS = 2 * 1920 * 1080
"""Decoders take memory in proportion to their frames. Past this sum, the videos longest unread give theirs up."""

_awake: dict["VideoReader", int] = {}
_awake_lock = threading.Lock()


class Cursor:
    """A decoder and its place in the video."""

    def __init__(self, file: File, index: VideoIndex, frame_of: dict[int, int]) -> None:
        self._index, self._frame_of = index, frame_of
        self._decoder = Decoder(file, index.packet_count, index.palettes)
        self._frames = self._decoder.frames(self._wanted)
        self._first_wanted = 0
        self.next_frame = 0

    def seek(self, key: int) -> None:
        self.next_frame = self._index.keys[key][0]
        self._decoder.seek(self._index.keys, key)
        self._frames = self._decoder.frames(self._wanted)

    def advance(self, target: int) -> Iterator[tuple[int, VideoFrame]]:
        """Decode up to `target`, or just past it if it does not appear."""
        self._first_wanted = target - LOOK_BACK
        for frame in self._frames:
            # Frames from before the key may come after it, decoded without what they refer to.
            index = -1 if frame.pts is None else self._frame_of.get(frame.pts, -1)
            if index >= self.next_frame:
                self.next_frame = index + 1
                if index >= self._first_wanted:
                    yield index, frame
                if index >= target:
                    return
        self.next_frame = len(self._index.packets)

    def close(self) -> None:
        self._frames.close()
        self._decoder.close()

    def _wanted(self, number: int) -> bool:
        return self._frame_of.get(number, -1) >= self._first_wanted


class VideoReader(Reader):
    """Shows frames as a player does: upright, with square pixels."""

    def __init__(self, source: str, name: str, file: File) -> None:
        self._file, self._stamp, self._index = file, file.stamp, index_of(file)
        self._frame_of = {number: frame for frame, number in reversed(list(enumerate(self._index.packets)))}
        self._key_frames = [key[0] for key in self._index.keys]
        self._lock = threading.Lock()
        self._cursors: list[Cursor] = []

        (width, height), aspect, notes = self._index.stored_size, self._index.pixel_aspect, self._index.notes
        self._scaled = round(width * max(aspect, 1)), round(height / min(aspect, 1))
        limits.check(f"A frame of {file.name}", self._scaled[0] * self._scaled[1], limits.PIXELS, "pixels")
        self._convert = Converter(self._scaled)
        capacity = min(max(RECENT_BYTES * 2 // (3 * width * height), 1), 4 * LOOK_BACK)
        self._recent: FIFOCache[int, VideoFrame] = FIFOCache(capacity)
        turn = 1 if self._index.matrix[0] else -1
        size, stretch = self._scaled, (self._scaled[0] / width, self._scaled[1] / height)
        if stretch != (1, 1):
            notes = [*notes, "The pixels are not square, so {}×{} is shown as {}×{}.".format(width, height, *size)]
        super().__init__(
            source=source,
            name=name,
            count=len(self._index.packets),
            size=(size[::turn][0], size[::turn][1]),
            fps=self._index.fps,
            digest=self._index.digest,
            notes=tuple(notes),
            stretch=(stretch[::turn][0], stretch[::turn][1]),
        )

    @cached_property
    def times(self) -> NDArray[np.float64]:
        return np.array(self._index.times)

    def read(self, index: int) -> Frame:
        index = self._frame_of[self._index.packets[index]]
        with self._lock, unchanged(self._file, self._stamp):
            self._wake()
            pixels: np.ndarray = self._convert(self._recent.get(index) or self._decode(index))
        a, b, c, d = self._index.matrix
        if not a:
            pixels = cv2.transpose(pixels)
        if a + c < 0 or b + d < 0:
            pixels = cv2.flip(pixels, 0 if a + c > 0 else 1 if b + d > 0 else -1)
        return np.ascontiguousarray(pixels, np.uint8)

    def _wake(self) -> None:
        with _awake_lock:
            _awake[self] = _awake.pop(self, max(self.size[0] * self.size[1], AWAKE_PIXELS // 12))
            for other in list(_awake)[:-1]:
                if sum(_awake.values()) > AWAKE_PIXELS and other._rest():
                    del _awake[other]

    def _rest(self) -> bool:
        """Free the decoders and the recent frames, unless they are in use."""
        if not self._lock.acquire(blocking=False):
            return False
        while self._cursors:
            self._cursors.pop().close()
        self._recent.clear()
        self._lock.release()
        return True

    def _decode(self, index: int) -> VideoFrame:
        key = bisect_right(self._key_frames, index) - 1
        cursor = self._cursor_for(index, key)
        # Some key frames only start a gradual refresh, and the frames just after them need an earlier start.
        for earlier in (key, key - 1, key - 2):
            if earlier < 0:
                break
            if earlier < key or not self._on_the_way(cursor, index, key):
                cursor.seek(earlier)
            found = None
            for number, frame in cursor.advance(index):
                self._recent[number] = frame
                found = frame if number == index else None
            if found:
                return found
        raise InputError(f"Frame {index} of {self._file.name} is damaged. Trim the sequence to leave it out.")

    def _on_the_way(self, cursor: Cursor, index: int, key: int) -> bool:
        return self._key_frames[key] - LOOK_BACK <= cursor.next_frame <= index

    def _cursor_for(self, index: int, key: int) -> Cursor:
        """The cursor nearest before the frame, else a new one, else the one that has rested longest."""
        near = [cursor for cursor in self._cursors if self._on_the_way(cursor, index, key)]
        if not near and len(self._cursors) < CURSORS:
            self._cursors.insert(0, Cursor(self._file, self._index, self._frame_of))
        cursor = max(near, key=lambda cursor: cursor.next_frame, default=self._cursors[0])
        self._cursors.remove(cursor)
        self._cursors.append(cursor)
        return cursor
