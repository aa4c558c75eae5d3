"""Shapes for every frame, which play with the video and go into exports.

They are computed by replaying the run, a chunk of frames at a time, and kept in the cache.
"""

from collections.abc import Callable, Generator, Iterable
from contextlib import closing
from functools import lru_cache, partial
from itertools import islice
from pathlib import Path

import numpy as np

from tracking.errors import InputError
from tracking.figures.inspection.catalog import layers_of, views_of
from tracking.figures.inspection.maps import fitted_bar, readout, recolored
from tracking.figures.inspection.panel import Focus
from tracking.figures.shapes import ColorBar, Heatmap, Layer, Shape
from tracking.runs import Run, cache
from tracking.trackers.threads import one_thread

CHUNK = 30
BAR_FRAMES = 12
"""A layer without a colour bar of its own gets one that fits this many frames, spread over the run."""

Progress = Callable[[int, int], object]


def layer_titles(run: Run) -> dict[str, str]:
    """The layers that this run's tracker has."""
    return {name: kind.title for name, kind in layers_of(run).items()}


def map_layer(run: Run, name: str) -> Layer:
    """A layer for the player or an export. Whatever `prepare_layer` has not stored is computed when it is needed."""
    titles = layer_titles(run)
    if name not in titles:
        raise InputError(f"{run.recipe.entry.title} has no layer {name!r}. It has: {', '.join(titles) or 'none'}.")
    bar = _bar(run, name)
    return Layer(layer_key(run, name), titles[name], partial(_shapes_at, run, name, bar), bar)


def view_layer(focus: Focus, view: str, shown: Heatmap) -> Layer:
    """The map that a view has `shown`, for any frame, on the same colours."""
    key = layer_key(focus.run, repr((view, focus.choice, shown.low, shown.high)))
    return Layer(key, shown.label, partial(_view_map_at, focus.run, view, focus.choice, shown.bar), shown.bar)


def layer_key(run: Run, name: str) -> str:
    return f"{run.key}-{name}-{drawing_fingerprint()[:16]}"


def drawing_fingerprint() -> str:
    package = Path(__file__).parents[2]
    return cache.source_fingerprint(package / "figures", package / "explanations")


def is_prepared(run: Run, name: str) -> bool:
    return bool(cache.peek("layers", layer_key(run, name), run.sequence))


def prepare_layer(run: Run, name: str, progress: Progress | None = None) -> bool:
    """Store a layer for every frame, in one pass over the run."""
    key, starts = layer_key(run, name), range(0, len(run), CHUNK)
    first = next((start for start in starts if cache.peek("layers", (key, start), run.sequence) is None), len(run))
    with closing(_replayed(run, name, first, len(run))) as frames:
        for start in range(first, len(run), CHUNK):
            if progress:
                progress(start, len(run))
            cache.put("layers", (key, start), list(islice(frames, CHUNK)), run.sequence)
    _bar(run, name)
    cache.put("layers", key, True, run.sequence)
    return True


def _bar(run: Run, name: str) -> ColorBar | None:
    def fit() -> list[ColorBar]:
        maps = []
        for frame in np.unique(np.linspace(0, len(run) - 1, BAR_FRAMES).astype(int)).tolist():
            stored = cache.peek("layers", (key, frame - frame % CHUNK), run.sequence)
            near = stored or _replayed(run, name, frame, frame + 1)
            maps += [shape.values for shapes in near for shape in shapes if isinstance(shape, Heatmap)]
        return [fitted_bar(maps)] if maps else []

    key = layer_key(run, name)
    return layers_of(run)[name].bar or next(iter(cache.value("layers", (key, "bar"), fit, run.sequence)), None)


def _replayed(run: Run, name: str, start: int, stop: int) -> Generator[list[Shape], None, None]:
    kind = layers_of(run)[name]
    with one_thread():
        for pixels, internals in run.replay(start, stop):
            yield list(kind.draw(Focus.replayed(run, pixels, internals)))


def _shapes_at(run: Run, name: str, bar: ColorBar | None, frame: int) -> list[Shape]:
    return _colored(_chunk(run, name, frame - frame % CHUNK)[frame % CHUNK], bar)


def _view_map_at(run: Run, view: str, choice: str, bar: ColorBar, frame: int) -> list[Shape]:
    shown = views_of(run)[view].panel(Focus(run, frame, choice)).map
    return _colored([shown] if shown else [], bar)


def _colored(shapes: Iterable[Shape], bar: ColorBar | None) -> list[Shape]:
    colored: list[Shape] = []
    for shape in shapes:
        colored += [recolored(shape, bar or shape.bar), readout(shape)] if isinstance(shape, Heatmap) else [shape]
    return colored


@lru_cache(maxsize=4)
def _chunk(run: Run, name: str, start: int) -> list[list[Shape]]:
    return cache.value(
        "layers", (layer_key(run, name), start), lambda: [*_replayed(run, name, start, start + CHUNK)], run.sequence
    )
