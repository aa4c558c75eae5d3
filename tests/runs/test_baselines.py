import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import tracking
from tests.clips import moving_square
from tracking import InputError
from tracking.runs import cache
from tracking.trackers.baselines.particle_filter import ParticleFilterParameters, histograms, similarity
from tracking.trackers.registry import BUILT_IN, entries

BASELINES = [name for name in ("pf", "mil", "csrt", "kcf", "oab") if name in entries()]
FRAMES, TRUTH = moving_square(6)
NOISE = np.random.default_rng(0).integers(0, 256, FRAMES[0].shape, np.uint8)
SCENERY = [FRAMES[0], FRAMES[5], NOISE, np.zeros_like(NOISE), np.full_like(NOISE, 128)]


def follow(tracker, frames, box):
    steps = [tracker.init(frames[0], box), *map(tracker.update, frames[1:])]
    height, width = frames[0].shape[:2]
    for step in steps:
        assert np.abs(step.box).max() <= 8 * max(width, height)
        assert min(step.box[2:]) > 0
        assert 0 <= step.confidence <= 1
    return steps


def test_a_histogram_has_512_bins_and_weights_the_centre():
    frame = np.zeros((16, 16, 3), np.uint8)
    frame[4:12, 4:12] = (255, 40, 70)
    [histogram] = histograms(frame, np.array([(0.0, 0, 16, 16)]), 8)
    assert (len(histogram), histogram.sum()) == (512, pytest.approx(1))
    assert histogram[7 * 64 + 1 * 8 + 2] == pytest.approx(0.53, abs=0.01)  # The kernel's mass over the middle quarter.


def test_similarity_is_the_bhattacharyya_coefficient():
    candidates = np.array([(0.5, 0.5, 0), (1, 0, 0), (0, 0, 1)])
    np.testing.assert_allclose(similarity(candidates, candidates[0]), [1, 0.5**0.5, 0])


@pytest.mark.parametrize("name", BASELINES)
def test_a_baseline_follows_an_easy_target_and_repeats_exactly(clip, name):
    clip = clip.trim(0, 15)
    run = tracking.track(clip, name)
    assert run.metrics["center_error"] < 8
    assert run.inspect(9).box == tuple(run.boxes[9])
    tracking.track(clip, name, seed=1)
    cache.clear()
    assert run.fork(9).divergence(run) is None


def test_the_particle_filter_says_when_the_target_has_gone():
    assert follow(tracking.create("pf"), [FRAMES[0], SCENERY[3]], TRUTH[0])[1].status == "lost"


@pytest.mark.parametrize("name", BASELINES)
@given(
    box=st.tuples(st.floats(-30, 100), st.floats(-30, 70), st.floats(0, 120), st.floats(0, 80)),
    scenery=st.lists(st.sampled_from(range(len(SCENERY))), min_size=1, max_size=3),
)
def test_any_box_on_any_frames_gives_a_bounded_box_or_a_refusal(name, box, scenery):
    try:
        follow(tracking.create(name), [SCENERY[index] for index in scenery], box)
    except InputError as error:
        assert "box" in str(error)


@pytest.mark.parametrize("name", BASELINES)
@pytest.mark.parametrize(
    "box", [(0.5, 0.5, 2, 2), (20, 50, 500, 10), (0, 0, 540, 120), (-10, -10, 40, 40), (9, 9, 6, 6)]
)
def test_awkward_boxes_give_a_bounded_box_or_a_refusal(name, box):
    frames = [cv2.resize(frame, (540, 120)) for frame in FRAMES[:3]]
    try:
        follow(tracking.create(name), frames, box)
    except InputError as error:
        assert name != "pf"
        assert "box" in str(error)


@pytest.mark.parametrize("name", BASELINES)
def test_a_second_init_forgets_the_first(name):
    used = tracking.create(name)
    follow(used, [NOISE, FRAMES[3]], (40, 20, 25, 25))
    assert follow(used, FRAMES, TRUTH[0]) == follow(tracking.create(name), FRAMES, TRUTH[0])


@pytest.mark.parametrize("declaration", ParticleFilterParameters.declarations().values(), ids=lambda d: d.name)
def test_every_parameter_works_at_both_ends(declaration):
    for value in (False, True) if isinstance(declaration.default, bool) else (declaration.low, declaration.high):
        follow(tracking.create("pf", **{declaration.name: value}), FRAMES + SCENERY, TRUTH[0])


@pytest.mark.parametrize("entry", [entry for entry in BUILT_IN if entry.variant_of], ids=lambda entry: entry.name)
@pytest.mark.parametrize("preset", ["tuned", "paper"])
def test_a_variant_is_its_tracker_with_other_values(entry, preset):
    steps = follow(tracking.create(entry.name, preset), FRAMES, TRUTH[0])
    assert steps == follow(tracking.create(entry.variant_of, preset, **entry.overrides), FRAMES, TRUTH[0])
    assert entry.parameters(preset) != entries()[entry.variant_of].parameters(preset)


@pytest.mark.skipif("csrt" in entries(), reason="This OpenCV has the contrib trackers.")
def test_a_missing_opencv_tracker_says_how_to_get_it():
    with pytest.raises(InputError, match="opencv-contrib-python-headless"):
        tracking.create("csrt")
