"""Small clips with known content, written in the ways that cameras and tools write them."""

import threading
import zipfile
from contextlib import contextmanager
from fractions import Fraction
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import av
import numpy as np
from PIL import Image


def moving_square(count=12, size=(96, 64)):
    """Frames of a chequered square that crosses a textured background, and its boxes."""
    width, height = size
    random = np.random.default_rng(0)
    background = Image.fromarray(random.integers(60, 140, (8, 12, 3), np.uint8)).resize(size, Image.BICUBIC)
    side = height // 3
    square = np.array(Image.fromarray(random.integers(0, 256, (4, 4, 3), np.uint8)).resize((side, side), Image.NEAREST))
    frames, boxes = [], []
    for index in range(count):
        x, y = 4 + index % (width - side - 8), side + index // 4 % side
        frame = np.array(background)
        frame[y : y + side, x : x + side] = square
        frames.append(frame)
        boxes.append((x, y, side, side))
    return frames, np.array(boxes, float)


def write_video(path, frames, codec="libx264", pixels="yuv420p", options=None, times=None, prepare=None, muxer=None):
    """`times` are in milliseconds. `prepare(stream)` can set rotation and the like."""
    with av.open(str(path), "w", options=muxer or {}) as container:
        stream = container.add_stream(codec, rate=25, options=options or {})
        stream.codec_context.height, stream.codec_context.width = frames[0].shape[:2]
        stream.codec_context.pix_fmt = pixels
        if times is not None:
            stream.codec_context.time_base = Fraction(1, 1000)
        if prepare:
            prepare(stream)
        for index, pixels in enumerate(frames):
            frame = av.VideoFrame.from_ndarray(pixels, "rgb24")
            frame.pts = index if times is None else int(times[index])
            container.mux(stream.encode(frame))
        container.mux(stream.encode())
    return path


def write_images(folder, frames, boxes=None, pattern="img/{:04d}.png", first=1):
    """A folder in OTB's layout, with 1-based ground truth."""
    for number, frame in enumerate(frames, first):
        path = folder / pattern.format(number)
        path.parent.mkdir(parents=True, exist_ok=True)
        Image.fromarray(frame).save(path)
    if boxes is not None:
        np.savetxt(folder / "groundtruth_rect.txt", boxes + np.array([1, 1, 0, 0]), fmt="%g", delimiter=",")
    return folder


def write_zip(path, folder, prefix=""):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for file in sorted(folder.rglob("*")):
            archive.write(file, prefix + file.relative_to(folder).as_posix())
    return path


@contextmanager
def mirror(folder):
    """Serves a folder on loopback. Gives its address, and the list of the paths that have been asked for."""
    asked = []

    class Handler(SimpleHTTPRequestHandler):
        def log_message(self, *_):
            asked.append(self.path)

    with HTTPServer(("127.0.0.1", 0), partial(Handler, directory=folder)) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}", asked
        finally:
            server.shutdown()
