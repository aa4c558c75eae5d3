"""What every area of the benchmark shares: its figures, its inputs and its clocks."""

import statistics
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import av
import numpy as np

import tracking
from tracking.geometry import Box
from tracking.sequences import format_boxes

LOOP_FRAMES = 250
"""A long clip repeats this many frames. It is also x264's usual distance between key frames."""


@dataclass(frozen=True)
class Figure:
    feature: str
    interface: str
    """The library, the command line or the browser."""
    input: str
    value: float
    unit: str
    target: float | None = None
    at_least: bool = False
    """Whether the target is a floor rather than a ceiling."""
    peer: str = ""
    """The comparison from the same run, such as "2.1 × OpenCV"."""

    @property
    def met(self) -> bool:
        return self.target is None or (self.value >= self.target if self.at_least else self.value <= self.target)


@dataclass(frozen=True)
class Clip:
    path: Path
    truth_path: Path
    box: Box


@dataclass(frozen=True)
class Context:
    data: Path | None
    """A folder of OTB sequences."""
    scratch: Path
    quick: bool = False
    """Only check that the measurements work, on tiny inputs."""

    def otb(self, name: str) -> Path | None:
        return self.data / name if self.data and (self.data / name).is_dir() else None

    def short_clip(self) -> Clip:
        return self.long_clip(150, (320, 240))

    def long_clip(self, frames: int = 3000, size: tuple[int, int] = (1280, 720), megabits: int = 0) -> Clip:
        """An H.264 video with B-frames of a generated scene, which runs forwards and backwards in turn.

        `megabits` a second sets the bit rate, in place of the encoder's default quality.
        """
        if self.quick:
            frames, size, megabits = max(frames // 100, 30), (320, 180), 0
        path = self.scratch / f"clip-{frames}-{size[0]}x{size[1]}-{megabits}.mp4"
        loop, truth = self._loop(min(frames, LOOP_FRAMES), size, megabits)
        if not path.exists():
            _repeat(loop, path, frames)
            path.with_suffix(".csv").write_text(format_boxes(np.resize(truth, (frames, 4))))
        return Clip(path, path.with_suffix(".csv"), Box(*truth[0].tolist()))

    def _loop(self, frames: int, size: tuple[int, int], megabits: int) -> tuple[Path, np.ndarray]:
        scene = tracking.open_sequence(f"scene:frames={max(frames // 2 + 1, 30)},seed=11")
        order = [min(index, frames - index) for index in range(frames)]
        assert scene.truth is not None
        path = self.scratch / f"loop-{frames}-{size[0]}x{size[1]}-{megabits}.mp4"
        if not path.exists():
            with av.open(path, "w") as container:
                options = {"preset": "veryfast", "g": str(LOOP_FRAMES), "sc_threshold": "0"}
                options |= {"b": f"{megabits}M"} if megabits else {}
                stream = container.add_stream("libx264", rate=30, options=options, width=size[0], height=size[1])
                for index in order:
                    container.mux(stream.encode(av.VideoFrame.from_ndarray(scene[index], "rgb24")))
                container.mux(stream.encode())
        return path, scene.truth[order] * np.tile(np.divide(size, scene.size), 2)


def _repeat(loop: Path, path: Path, frames: int) -> None:
    """Copy a video's packets over and over, which costs no encoding."""
    with av.open(path, "w") as output, av.open(loop) as source:
        original = source.streams.video[0]
        stream = output.add_stream_from_template(original)
        for start in range(0, frames, original.frames):
            source.seek(0)
            shift = start // original.frames * (original.duration or 0)
            packets = [packet for packet in source.demux(original) if packet.size]
            for packet in packets[: frames - start]:
                packet.pts, packet.dts, packet.stream = (packet.pts or 0) + shift, (packet.dts or 0) + shift, stream
                output.mux(packet)


def seconds(action: Callable[[], object]) -> float:
    start = time.perf_counter()
    action()
    return time.perf_counter() - start


def median_seconds(action: Callable[[], object], repeats: int = 5) -> float:
    return statistics.median(seconds(action) for _ in range(repeats))
