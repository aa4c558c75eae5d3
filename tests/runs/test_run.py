import json
import os
import pickle
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from threadpoolctl import threadpool_info, threadpool_limits

import tracking
from tracking import InputError
from tracking.runs import Recipe, cache, cached_run, engine, import_result, run_recipe
from tracking.trackers.threads import one_thread

TRACKERS = ["pf", "mkb", "wmil"]


def by_hand(clip, name, at=None, change=None, **settings):
    tracker = tracking.create(name, **settings)
    steps = [tracker.init(clip[0], clip.truth[0])]
    for index in range(1, len(clip)):
        if index == at:
            change(tracker)
        steps.append(tracker.update(clip[index]))
    return steps


def boxes_of(steps):
    return np.array([step.box for step in steps])


@pytest.mark.parametrize("name", TRACKERS)
def test_a_run_records_what_the_bare_tracker_gives(clip, name):
    run, steps = tracking.track(clip, name, seed=3), by_hand(clip, name, seed=3)
    np.testing.assert_array_equal(run.boxes, boxes_of(steps))
    assert [(s.confidence, s.status, s.angle, s.events) for s in steps] == list(
        zip(run.confidences, run.statuses, run.angles, run.events, strict=True)
    )


@pytest.mark.parametrize("name", TRACKERS)
def test_a_new_process_with_more_threads_inspects_the_same_boxes(clip, folder, name):
    run = tracking.track(clip, name)
    script = f"""
import json, numpy, tracking
run = tracking.track({str(folder)!r}, {name!r})
found = {{int(i): run.inspect(i).box for i in numpy.random.default_rng(0).permutation(len(run))}}
print(json.dumps([found[i] for i in range(len(run))]))"""
    environment = os.environ | {"OMP_NUM_THREADS": "4", "OPENBLAS_NUM_THREADS": "4"}
    assert json.loads(subprocess.check_output([sys.executable, "-c", script], env=environment)) == run.boxes.tolist()


def test_many_threads_may_inspect_one_run(clip):
    run, order = tracking.track(clip, "pf", seed=11), np.random.default_rng(0).integers(0, 50, 200)
    with ThreadPoolExecutor(6) as pool:
        np.testing.assert_array_equal([each.box for each in pool.map(run.inspect, order)], run.boxes[order])


def test_inspecting_replays_only_from_the_nearest_checkpoint_and_steps_for_free(clip, updates):
    run = tracking.track(clip, "pf", seed=12)
    updates.clear()
    for frame in (36, 37, 36, 35, 34, 38):
        assert run.inspect(frame).index == frame
    assert updates == [33, 34, 35, 36, 37, 38]


def test_replay_gives_each_frame_with_its_internals(clip):
    run = tracking.track(clip, "pf")
    replayed = list(run.replay(20, 23))
    assert [internals.step for _, internals in replayed] == [run.step(i) for i in (20, 21, 22)]
    np.testing.assert_array_equal(replayed[1][0], clip[21])
    assert run.tracker_at(20).update(clip[21]) == run.step(21)


def test_the_same_run_is_tracked_once_and_its_metrics_follow_the_truth(clip, updates):
    first = tracking.track(clip, "pf")
    updates.clear()
    edited = tracking.track(clip.with_truth(first.boxes), "pf", particles=200)
    assert not updates
    assert edited.metrics["mean_overlap"] == pytest.approx(1) != first.metrics["mean_overlap"]
    assert edited.recipe.key == first.recipe.key


@pytest.mark.parametrize("other", [{"seed": 1}, {"box": (5, 21, 21, 21)}, {"particles": 50}])
def test_other_settings_are_another_run(clip, other):
    assert tracking.track(clip, "pf").divergence(tracking.track(clip, "pf", **other)) in (0, 1)


def test_new_code_or_libraries_do_not_find_old_runs(clip, monkeypatch):
    recipe = tracking.track(clip, "pf").recipe
    assert cached_run(recipe)
    monkeypatch.setattr(engine, "version", lambda name: "99")
    monkeypatch.setattr(engine, "code_fingerprint", engine.code_fingerprint.__wrapped__)
    assert cached_run(recipe) is None


def test_a_stopped_run_is_never_served(clip):
    def stop(done, total, step):
        if done == 40:
            raise KeyboardInterrupt

    recipe = Recipe.of(clip, "pf")
    with pytest.raises(KeyboardInterrupt):
        run_recipe(recipe, stop)
    assert cached_run(recipe) is None
    np.testing.assert_array_equal(run_recipe(recipe).boxes, boxes_of(by_hand(clip, "pf")))


def test_a_run_pickles_with_its_truth_and_cannot_be_changed(clip):
    run = tracking.track(clip.with_truth(clip.truth + 1), "pf")
    copy = pickle.loads(pickle.dumps(run))
    assert copy.metrics == run.metrics
    with pytest.raises(ValueError, match="read-only"):
        copy.boxes[0] = 0


@pytest.mark.parametrize("count", [1, 2])
def test_the_shortest_clips_run(clip, count):
    run = tracking.track(clip.trim(0, count), "pf")
    assert run.inspect(-1).box == tuple(run.boxes[count - 1])


@pytest.mark.parametrize("name", TRACKERS)
def test_a_fork_without_a_change_equals_its_parent(clip, name):
    run = tracking.track(clip, name)
    cache.clear()
    assert run.fork(20).divergence(run) is None


def test_a_fork_costs_the_later_frames_and_one_replay(clip, updates):
    run = tracking.track(clip, "pf")
    updates.clear()
    fork = run.fork(36, motion=0.3)
    assert updates == list(range(33, 50))
    assert fork.divergence(run) == 36
    expected = by_hand(clip, "pf", at=36, change=lambda tracker: tracker.change(motion=0.3))
    np.testing.assert_array_equal(fork.boxes, boxes_of(expected))


def test_forks_of_forks_are_the_same_with_or_without_their_parents(clip):
    run = tracking.track(clip, "pf")
    fork = run.fork(30, box=(30, 25, 20, 20)).fork(10, until=20, learning=False).fork(40, seed=5)
    assert tuple(fork.boxes[30]) == (30, 25, 20, 20)
    assert [fork.parameters_at(i).learning for i in (9, 10, 19, 20)] == [True, False, False, True]
    assert all("paused" in events for events in fork.events[10:20])
    assert fork.divergence(cached_run(fork.recipe.parent)) == 40
    np.testing.assert_array_equal([fork.inspect(i).box for i in reversed(range(50))], fork.boxes[::-1])
    cache.clear()
    assert run_recipe(fork.recipe).divergence(fork) is None


def test_a_later_fork_overrides_an_earlier_one(clip):
    recipe = Recipe.of(clip, "pf").forked(30, motion=0.3).forked(10, motion=0.2)
    assert [recipe.parameters_at(i).motion for i in (9, 10, 30)] == [0.15, 0.2, 0.2]


def test_a_fixed_parameter_may_change_at_the_start(clip):
    run = tracking.track(clip, "pf")
    assert run.fork(0, bins=4).divergence(tracking.track(clip, "pf", bins=4)) is None


@pytest.mark.parametrize(
    ("frame", "options", "message"),
    [
        (10, {"bins": 4}, "bins cannot change"),
        (0, {"bins": 4, "until": 5}, "bins cannot change"),
        (50, {}, "no frame 50"),
        (10, {"until": 10}, "must end after"),
        (10, {"box": (500, 0, 9, 9)}, "outside"),
        (10, {"partcles": 20}, "Did you mean particles"),
    ],
)
def test_a_bad_fork_is_refused_by_name(clip, frame, options, message):
    with pytest.raises(InputError, match=message):
        Recipe.of(clip, "pf").forked(frame, **options)


def test_a_run_needs_a_start_box(clip):
    with pytest.raises(InputError, match="give a start box"):
        tracking.track(clip.with_truth(None), "pf")
    with pytest.raises(InputError, match="absent on the first frame"):
        tracking.track(clip.with_truth(clip.truth * np.nan), "pf")


def test_an_imported_result_is_a_run_with_no_internals(clip, tmp_path):
    rows = clip.truth + np.array([1, 1, 0, 0])
    rows[7] = np.nan
    np.savetxt(tmp_path / "VTD.txt", rows, delimiter=",")
    run = import_result(clip, tmp_path / "VTD.txt")
    assert (run.label, run.statuses[7], run.metrics["success_rate"]) == ("VTD", "lost", 49 / 50)
    assert run.inspect(3).box == tuple(clip.truth[3])
    with pytest.raises(InputError, match="cannot be run or forked"):
        run.fork(3)
    np.testing.assert_array_equal(import_result(clip.trim(10, 20), tmp_path / "VTD.txt").boxes, clip.truth[10:20])
    with pytest.raises(InputError, match=r"has 50 rows, but .* has 10 frames"):
        import_result(clip.trim(0, 10), clip.truth)


def test_blas_keeps_one_thread_until_the_last_user_leaves():
    def threads():
        return {pool["num_threads"] for pool in threadpool_info() if pool["user_api"] == "blas"}

    first, second = one_thread(), one_thread()
    import cv2  # noqa: F401 - It brings a BLAS of its own.

    with threadpool_limits(2):
        before = threads()
        first.__enter__()
        second.__enter__()
        first.__exit__(None, None, None)
        assert threads() == {1}
        second.__exit__(None, None, None)
        assert threads() == before


def test_blas_is_held_to_one_thread_from_any_thread():
    def held():
        with one_thread():
            return {pool["num_threads"] for pool in threadpool_info() if pool["user_api"] == "blas"}

    with threadpool_limits(2), ThreadPoolExecutor(1) as other:
        assert held() == other.submit(held).result() == {1}
