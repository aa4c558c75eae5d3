import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from skimage import data

import tracking
from tracking.trackers.protocol import Status
from tracking.trackers.registry import lookup

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")

PHOTO = np.ascontiguousarray(data.coffee()[:, :560])
HEIGHT, WIDTH, _ = PHOTO.shape
BOX = (250, 80, 70, 90)
SETUPS = pytest.mark.parametrize("setup", [(name, preset) for name in ("mkb", "wmil") for preset in ("tuned", "paper")])


def frame_of(kind, index=0):
    if kind == "noise":
        return np.random.default_rng(index).integers(0, 256, PHOTO.shape, np.uint8)
    return (
        np.roll(PHOTO, 2 * index, axis=1) if kind == "photo" else np.full_like(PHOTO, {"black": 0, "flat": 140}[kind])
    )


def run(tracker, kinds, box=BOX):
    tracker.init(frame_of(kinds[0]), box)
    steps = [tracker.update(frame_of(kind, index)) for index, kind in enumerate(kinds[1:], 1)]
    for step in steps:
        (cx, cy), (_, _, w, h) = step.box.center, step.box
        assert -1e-6 <= cx <= WIDTH + 1e-6 and -1e-6 <= cy <= HEIGHT + 1e-6
        assert 1.99 <= w <= max(WIDTH, box[2]) + 1e-6 and 1.99 <= h <= max(HEIGHT, box[3]) + 1e-6
        assert 0 <= step.confidence <= 1
        assert np.isfinite([step.angle, *step.series.values()]).all()
    return steps


def ends(name):
    for key, declared in lookup(name).parameters_type.declarations().items():
        for value in declared.choices or (
            (True, False) if isinstance(declared.default, bool) else (declared.low, declared.high)
        ):
            yield key, value


@SETUPS
@pytest.mark.parametrize(
    "box",
    [(250.3, 80.7, 70.2, 90.9), (100, 100, 2, 2), (30, 200, 500, 10), (0, 0, WIDTH, HEIGHT), (-40, -30, 60, 50)],
)
def test_awkward_start_boxes_give_bounded_boxes(setup, box):
    assert len(run(tracking.create(*setup), ["photo"] * 7, box)) == 6


@SETUPS
@given(
    corner=st.tuples(st.floats(-30, WIDTH - 2), st.floats(-30, HEIGHT - 2)),
    size=st.tuples(st.floats(32, 600), st.floats(32, 500)),
    kinds=st.lists(st.sampled_from(["photo", "black", "flat", "noise"]), min_size=2, max_size=7),
)
def test_any_box_on_any_frames_gives_bounded_boxes(setup, corner, size, kinds):
    assert len(run(tracking.create(*setup), kinds, (*corner, *size))) == len(kinds) - 1


@SETUPS
@pytest.mark.parametrize("kind", ["black", "flat", "noise"])
@pytest.mark.parametrize("start", ["photo", "same"])
def test_frames_without_a_target_are_never_reported_as_tracking(setup, kind, start):
    first = ["photo"] * 4 if start == "photo" else [kind]
    steps = run(tracking.create(*setup), first + [kind] * 12)[len(first) - 1 :]
    assert {step.status for step in steps} <= {Status.LOST, Status.UNCERTAIN}


@SETUPS
def test_every_parameter_works_at_both_ends_of_its_range(setup):
    for key, value in ends(setup[0]):
        assert run(tracking.create(*setup, **{key: value}), ["photo"] * 6 + ["noise"]), (key, value)


@SETUPS
def test_every_free_parameter_can_change_in_the_middle_of_a_run(setup):
    declarations = lookup(setup[0]).parameters_type.declarations()
    tracker = tracking.create(*setup)
    tracker.init(PHOTO, BOX)
    for key, value in ends(setup[0]):
        before = getattr(tracker.parameters, key)
        if declarations[key].fixed and value != before:
            with pytest.raises(tracking.InputError, match=f"{key} cannot change"):
                tracker.change(**{key: value})
            continue
        tracker.change(**{key: value})
        assert np.isfinite(tracker.update(PHOTO).box).all()
        assert getattr(tracker.internals.model.settings, key) == value
        tracker.change(**{key: before})


@pytest.mark.parametrize(
    ("box", "cause"),
    [
        ((600, 10, 20, 20), "outside the 560×400 frame"),
        ((10, 10, 1, 20), "too small"),
        ((10, 10, -5, 20), "too small"),
        ((np.nan,) * 4, "not four finite numbers"),
        ((1, 2, 3), "four numbers"),
        ((0, 0, 9000, 20), "twice as large"),
    ],
)
def test_a_bad_start_box_is_refused_with_its_cause(box, cause):
    with pytest.raises(tracking.InputError, match=cause):
        tracking.create("mkb").init(PHOTO, box)


@pytest.mark.parametrize(
    ("frame", "cause"),
    [(PHOTO[:100], "560×100"), (PHOTO[..., 0], "RGB uint8"), (PHOTO / 255, "float64"), (None, "array")],
)
def test_a_bad_frame_is_refused_with_its_cause(frame, cause):
    tracker = tracking.create("wmil")
    tracker.init(PHOTO, BOX)
    with pytest.raises(tracking.InputError, match=cause):
        tracker.update(frame)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"partcles": 5}, "Did you mean particles"),
        ({"particles": 1}, "between 10 and 2000"),
        ({"particles": 20.5}, "whole number"),
        ({"reach": "nan"}, "between"),
        ({"lac": "maybe"}, "true or false"),
        ({"features": "haar"}, "one of all, colour"),
        ({"preset": "best"}, "tuned, paper"),
        ({"seed": -1}, "seed"),
    ],
)
def test_a_bad_setting_is_refused_with_its_cause(arguments, cause):
    with pytest.raises(tracking.InputError, match=cause):
        tracking.create("mkb", **arguments)
