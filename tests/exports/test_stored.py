from dataclasses import replace

import av
import numpy as np
import pytest

import tracking
from tracking.exports import Overlays
from tracking.exports.stored import StoredExport
from tracking.figures.shapes import Heatmap, Layer, Mark
from tracking.geometry import Box
from tracking.runs import jobs


@pytest.fixture
def export():
    return StoredExport([tracking.track("scene:frames=8,resolution=90", "pf")], ".mp4")


def test_a_worker_draws_a_layer_that_is_a_closure(export):
    levels = np.linspace(0, 1, 8)
    layer = Layer(
        "fade", "Fade", lambda index: [Heatmap([[levels[index]]], Box(0, 0, 160, 90), ("#000000", "#FFFFFF"), 0, 1)]
    )
    export = replace(export, overlays=Overlays(layers=(layer,), opacity=1))
    assert export.find() is None
    path = jobs.submit("tester", StoredExport.make, export.portable()).result(timeout=300)
    assert export.find() == path
    with av.open(str(path)) as file:
        corners = [frame.to_ndarray(format="rgb24")[-1, -1, 0] for frame in file.decode(video=0)]
    assert corners == pytest.approx(255 * levels, abs=8)


def test_an_export_is_never_served_for_other_content(export):
    (run,) = export.runs
    redrawn = tracking.track(run.sequence.with_truth(run.sequence.truth + np.arange(8)[:, None]), "pf")
    others = [
        replace(export, runs=[redrawn]),
        replace(export, runs=[tracking.track(run.sequence, "pf", seed=1)]),
        replace(export, runs=[tracking.track(run.sequence.changed(name="Another's name"), "pf")]),
        replace(export, suffix=".gif"),
        replace(export, span=(1, 5)),
        replace(export, marks=(Mark(2),)),
        replace(export, overlays=Overlays(trail=False)),
        replace(export, overlays=Overlays(layers=(Layer("a", "A", list),))),
    ]
    assert len({export.key, *(other.key for other in others)}) == len(others) + 1
    assert replace(export, runs=[tracking.track(run.sequence, "pf")]).key == export.key
