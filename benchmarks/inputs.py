"""Reading speed beside OpenCV, a long HD video from upload to run, and how quickly limits refuse."""

import shutil
import statistics
import struct
import threading
import time
import zipfile
import zlib
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path

import av
import cv2
import numpy as np
import psutil

import tracking
from benchmarks.browser_driver import App, chromium, chromium_path, serve
from benchmarks.common import Clip, Context, Figure, seconds
from tracking import limits

PHONE_VIDEO = (1920, 1080), 16
"""Size, and megabits a second."""


def measure(context: Context) -> Iterator[Figure]:
    yield from _video(context)
    yield from _opening(context)
    yield from _images(context)
    yield from _refusals(context)
    if chromium_path():
        yield from _long_upload(context)


def _video(context: Context) -> Iterator[Figure]:
    path = context.long_clip().path
    sequence, capture = tracking.open_sequence(path), cv2.VideoCapture(str(path))
    described, count = f"{len(sequence):,} frames of H.264, {sequence.size[1]}p", min(len(sequence), 500)

    def theirs(index: int | None = None) -> None:
        if index is not None:
            capture.set(cv2.CAP_PROP_POS_FRAMES, index)
        cv2.cvtColor(capture.read()[1], cv2.COLOR_BGR2RGB)

    ours = sum(seconds(partial(sequence.__getitem__, index)) for index in range(count))
    peer = sum(seconds(theirs) for _ in range(count))
    yield Figure("Read in order", "library", described, count / ours, "fps", peer=f"{peer / ours:.1f} × OpenCV's speed")
    indices = np.random.default_rng(0).integers(len(sequence), size=31).tolist()
    ours = statistics.median(seconds(partial(sequence.__getitem__, index)) for index in indices)
    peer = statistics.median(seconds(partial(theirs, index)) for index in indices)
    yield Figure(
        "Read a random frame", "library", described, 1e3 * ours, "ms", peer=f"{peer / ours:.1f} × OpenCV's speed"
    )


def _opening(context: Context) -> Iterator[Figure]:
    """Files whose container does not say in which order the frames are shown."""
    clip = tracking.open_sequence(context.short_clip().path)
    frames = [av.VideoFrame.from_ndarray(frame, "rgb24").reformat(640, 480, "yuv420p") for frame in clip.frames(0, 50)]
    count = 200 if context.quick else 2_000
    for name, codec in (("long.mpg", "mpeg2video"), ("long.avi", "mpeg4")):
        with av.open(path := context.scratch / name, "w") as container:
            stream = container.add_stream(codec, 25, {"bf": "2", "b": "4M"}, width=640, height=480)
            for index in range(count):
                frames[index % len(frames)].pts = index
                container.mux(stream.encode(frames[index % len(frames)]))
            container.mux(stream.encode())
        ours = seconds(partial(tracking.open_sequence, path))
        with av.open(path) as container:
            peer = seconds(partial(deque, container.decode(video=0), 0))
        described = f"{count:,} frames of {codec} with B-frames, 480p"
        yield Figure("First opening", "library", described, ours, "s", peer=f"{peer / ours:.1f} × as fast as decoding")


def _images(context: Context) -> Iterator[Figure]:
    if not (folder := context.otb("Woman")):
        folder = context.scratch / "images"
        (folder / "img").mkdir(parents=True)
        for index, frame in enumerate(tracking.open_sequence(context.short_clip().path)):
            cv2.imwrite(str(folder / "img" / f"{index:04d}.jpg"), frame)
    files, sequence = sorted((folder / "img").iterdir()), tracking.open_sequence(folder)
    peer = seconds(lambda: [cv2.cvtColor(cv2.imread(str(file)), cv2.COLOR_BGR2RGB).size for file in files])  # type: ignore[arg-type]
    ours = seconds(lambda: [frame.size for frame in sequence])
    described = f"{len(files)} JPEG files"
    yield Figure(
        "Read in order", "library", described, len(files) / ours, "fps", peer=f"{peer / ours:.1f} × OpenCV's speed"
    )


def _refusals(context: Context) -> Iterator[Figure]:
    folder = context.scratch / "refused"
    folder.mkdir()
    header = b"IHDR" + struct.pack(">IIBBBBB", 60_000, 60_000, 8, 2, 0, 0, 0)
    chunks = struct.pack(">I", 13) + header + struct.pack(">I", zlib.crc32(header)) + b"\0\0\0\0IDAT"
    (folder / "pixels.png").write_bytes(b"\x89PNG\r\n\x1a\n" + chunks)
    with zipfile.ZipFile(folder / "unpacked.zip", "w") as archive:
        archive.writestr("1.png", b"")
        archive.getinfo("1.png").file_size = limits.UNPACKED_BYTES + 1
    paths = [folder / "pixels.png", folder / "unpacked.zip"]
    if not context.quick:
        for name, count in (("frames.zip", limits.FRAMES), ("files.zip", limits.FILES)):
            with zipfile.ZipFile(folder / name, "w") as archive:
                for number in range(count + 1):
                    archive.writestr(f"{number}.png", b"")
            paths.append(folder / name)
        paths.append(context.long_clip(limits.FRAMES + 1, (64, 36)).path)

    def refuse(path: Path) -> None:
        try:
            tracking.open_sequence(path)
        except tracking.InputError as error:
            if "limit" in str(error):
                return
        raise RuntimeError(f"{path.name} was not refused for passing a limit.")

    slowest = max(seconds(partial(refuse, path)) for path in paths)
    yield Figure("Refuse an input past a limit", "library", f"slowest of {len(paths)} kinds", slowest, "s", 2)


def _long_upload(context: Context) -> Iterator[Figure]:
    short, long = context.long_clip(1_000, *PHONE_VIDEO), context.long_clip(10_000, *PHONE_VIDEO)
    counts = [len(tracking.read_boxes(clip.truth_path)) for clip in (short, long)]
    described = f"{counts[1]:,} frames" + ", 1080p" * (not context.quick) + f", {long.path.stat().st_size / 1e6:.0f} MB"
    home = context.scratch / "upload-home"
    with serve(home) as server, chromium() as browser, _peak_memory(server.process.pid) as peaks:
        app = App(browser, server)
        app.context.set_default_timeout(1e6)
        _upload_and_run(app, context.short_clip())  # Compiles the tracker.
        (_, short_run), (first_frame, long_run) = (_upload_and_run(app, clip) for clip in (short, long))
    shutil.rmtree(home, ignore_errors=True)
    growth = (long_run / counts[1]) / (short_run / counts[0])
    yield Figure("Upload's end to first frame", "browser", described, first_frame, "s", 3)
    yield Figure("Upload and run: largest process", "browser", described, max(peaks.values()) / 1e6, "MB", 1000)
    yield Figure("Run, with the playback video made alongside", "browser", described, counts[1] / long_run, "fps")
    yield Figure(f"Time a frame, over that of {counts[0]:,} frames", "browser", described, growth, "×", 1.2)


def _upload_and_run(app: App, clip: Clip) -> tuple[float, float]:
    """Seconds from the upload's last byte to a frame on which to draw, and from Track it to the result."""
    page = app.open("sequences").page
    with page.expect_response(lambda response: response.request.method == "PUT"):
        page.locator("input[type=file]").first.set_input_files(clip.path)
    first_frame = seconds(page.locator(".tl-player[data-frame='0']").wait_for)
    x, y, w, h = clip.box
    app.settle().drag(x, y, x + w, y + h)
    return first_frame, seconds(lambda: app.press("Track it").wait_for_run())


@contextmanager
def _peak_memory(pid: int) -> Iterator[dict[int, int]]:
    """The most resident memory that a process and each of its descendants have had."""
    peaks: dict[int, int] = {}
    finished, parent = threading.Event(), psutil.Process(pid)

    def watch() -> None:
        while not finished.is_set():
            with suppress(psutil.Error):
                for process in (parent, *parent.children(recursive=True)):
                    peaks[process.pid] = max(peaks.get(process.pid, 0), process.memory_info().rss)
            time.sleep(0.1)

    threading.Thread(target=watch, daemon=True).start()
    try:
        yield peaks
    finally:
        finished.set()
