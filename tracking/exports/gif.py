"""Animated GIFs, written a frame at a time."""

from collections.abc import Iterable
from pathlib import Path

import av
import numpy as np
from PIL import Image

from tracking.figures import style
from tracking.geometry import Frame
from tracking.sequences.video.rate import encoded_rate
from tracking.storage import atomic

_OWN_COLORS = sorted({style.TRUTH, "#FFFFFF", *style.STATUSES.values(), *style.RUNS})


def write_gif(frames: Iterable[Frame], path: Path, fps: float, samples: list[Frame]) -> None:
    """Stream frames into a looping GIF. One palette, chosen from `samples`, serves them all, so nothing flickers."""
    # One entry stays free for the encoder, which marks unchanged pixels as transparent with it.
    chosen = Image.fromarray(np.vstack(samples)[::2, ::2]).quantize(255 - len(_OWN_COLORS), kmeans=0)
    colors = np.vstack([np.reshape(chosen.getpalette() or [], (-1, 3)), [style.rgb(color) for color in _OWN_COLORS]])
    chosen.putpalette(colors.astype(np.uint8).tobytes())
    palette = np.zeros((256, 4), np.uint8)
    palette[: len(colors)] = np.column_stack([np.full(len(colors), 255), colors])
    with atomic(path) as draft, av.open(str(draft), "w", format="gif") as file:
        stream = file.add_stream("gif", rate=encoded_rate(fps))
        assert isinstance(stream, av.VideoStream)
        codec = stream.codec_context
        codec.height, codec.width, codec.pix_fmt = *samples[0].shape[:2], "pal8"
        for index, frame in enumerate(frames):
            indices = np.asarray(Image.fromarray(frame).quantize(palette=chosen, dither=Image.Dither.NONE))
            picture = av.VideoFrame.from_ndarray((indices, palette), format="pal8")
            picture.pts = index
            file.mux(stream.encode(picture))
        file.mux(stream.encode())
