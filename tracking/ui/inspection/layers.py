"""Layers for the player, which a background pass prepares."""

from collections.abc import Iterable
from functools import partial

from tracking.figures.inspection.layers import is_prepared, layer_key, layer_titles, map_layer, prepare_layer
from tracking.figures.shapes import Layer
from tracking.runs import Run, jobs
from tracking.ui.progress import background
from tracking.ui.visitors import visitor


def ready_layers(run: Run, names: Iterable[str]) -> list[Layer]:
    """Those of these layers that can play now. The progress of the others is shown."""
    layers = []
    for name, title in layer_titles(run).items():
        if name in names:
            key = layer_key(run, name)
            start = partial(jobs.submit, visitor(), prepare_layer, run, name, key=key, label=title)
            if is_prepared(run, name) or background(f"{title} for every frame", start, key=key):
                layers.append(map_layer(run, name))
    return layers[::-1]  # Maps lie under lines, and lines under particles.
