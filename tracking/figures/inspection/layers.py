"""Maps and particles for every frame, which play with the video and go into exports.

They are computed by replaying the run, a chunk of frames at a time, and kept in the cache.
"""

from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import closing
from dataclasses import dataclass
from functools import lru_cache, partial
from itertools import islice
from pathlib import Path
from typing import Any

from tracking.errors import InputError
from tracking.figures.inspection.maps import Places, score_bar
from tracking.figures.inspection.mkb.locality import AFFINITY_BAR, Locality
from tracking.figures.inspection.particles import WEIGHT_BAR, Swarm
from tracking.figures.inspection.wmil.superpixels import CONFIDENCE_BAR, Segments, map_picture, superpixel_tips
from tracking.figures.shapes import ColorBar, Layer, Shape
from tracking.runs import Run, cache
from tracking.trackers.threads import one_thread

CHUNK = 30
GRID_SIDE = 19

Progress = Callable[[int, int], object]


@dataclass(frozen=True)
class Kind:
    title: str
    families: tuple[str, ...]
    shapes: Callable[[Any, ColorBar], Iterable[Shape]]
    """From a frame's internals."""
    bar: Callable[[Run], ColorBar | None]


def _particles(internals: Any, bar: ColorBar) -> Iterator[Shape]:
    yield Swarm.of(internals).dots(2.5)


def _score(internals: Any, bar: ColorBar) -> Iterator[Shape]:
    places = Places.over(internals.search, GRID_SIDE)
    yield places.heatmap(internals.search.view.score(places.poses), bar)


def _affinity(internals: Any, bar: ColorBar) -> Iterator[Shape]:
    locality = Locality.of(internals, GRID_SIDE)
    yield locality.places.heatmap(locality.mean_affinity, bar)


def _superpixel_map(kind: str, internals: Any, bar: ColorBar) -> Iterator[Shape]:
    view = internals.search.view
    segments = Segments.of(view.evidence, 3)
    yield map_picture(view, segments, kind)
    yield segments.regions(superpixel_tips(view.evidence))


KINDS = {
    "particles": Kind("Particles", ("mkb", "wmil", "pf"), _particles, lambda run: WEIGHT_BAR),
    "superpixels": Kind("Superpixels", ("wmil",), partial(_superpixel_map, "boundaries"), lambda run: None),
    "score": Kind("Score", ("mkb", "wmil"), _score, score_bar),
    "affinity": Kind("Affinity", ("mkb",), _affinity, lambda run: AFFINITY_BAR),
    "confidence": Kind("Confidence", ("wmil",), partial(_superpixel_map, "confidence"), lambda run: CONFIDENCE_BAR),
}


def layer_titles(run: Run) -> dict[str, str]:
    """The layers that this run's tracker has."""
    return {name: kind.title for name, kind in KINDS.items() if run.recipe.entry.family in kind.families}


def map_layer(run: Run, name: str) -> Layer:
    """A layer for the player or an export. Whatever `prepare_layer` has not stored is computed when it is needed."""
    if name not in layer_titles(run):
        known = ", ".join(layer_titles(run)) or "none"
        raise InputError(f"{run.recipe.entry.title} has no layer {name!r}. It has: {known}.")
    kind = KINDS[name]
    return Layer(layer_key(run, name), kind.title, partial(_shapes_at, run, name), kind.bar(run))


def layer_key(run: Run, name: str) -> str:
    return f"{run.key}-{name}-{cache.source_fingerprint(Path(__file__).parents[1])[:16]}"


def is_prepared(run: Run, name: str) -> bool:
    return bool(cache.peek("layers", layer_key(run, name)))


def prepare_layer(run: Run, name: str, progress: Progress | None = None) -> bool:
    """Store a layer for every frame, in one pass over the run."""
    key, starts = layer_key(run, name), range(0, len(run), CHUNK)
    first = next((start for start in starts if cache.peek("layers", (key, start)) is None), len(run))
    with closing(_replayed(run, name, first, len(run))) as frames:
        for start in range(first, len(run), CHUNK):
            if progress:
                progress(start, len(run))
            cache.put("layers", (key, start), list(islice(frames, CHUNK)))
    cache.put("layers", key, True)
    return True


def _replayed(run: Run, name: str, start: int, stop: int) -> Generator[list[Shape], None, None]:
    kind = KINDS[name]
    bar: Any = kind.bar(run)
    with one_thread():
        for _, internals in run.replay(start, stop):
            yield list(kind.shapes(internals, bar))


def _shapes_at(run: Run, name: str, frame: int) -> list[Shape]:
    return _chunk(run, name, frame - frame % CHUNK)[frame % CHUNK]


@lru_cache(maxsize=4)
def _chunk(run: Run, name: str, start: int) -> list[list[Shape]]:
    return cache.value("layers", (layer_key(run, name), start), lambda: [*_replayed(run, name, start, start + CHUNK)])
