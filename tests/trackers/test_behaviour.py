import pickle
from functools import cache

import cv2
import numpy as np
import pytest
from skimage import data
from sklearn.metrics import roc_auc_score
from threadpoolctl import threadpool_limits

import tracking
from tracking.analysis.metrics import summary
from tracking.geometry import overlap
from tracking.trackers.mkb.features import describe
from tracking.trackers.protocol import Event, Status

BOTH = pytest.mark.parametrize("name", ["mkb", "wmil"])
PRESETS = pytest.mark.parametrize("preset", ["tuned", "paper"])


@cache
def demo(scene):
    sequence = tracking.open_sequence(f"demo:{scene}")
    return list(sequence.frames()), sequence.truth


def history(name, preset="tuned", scene="walk", stop=31, seed=0, **parameters):
    frames, truth = demo(scene)
    tracker = tracking.create(name, preset, seed, **parameters)
    tracker.init(frames[0], truth[0])
    yield tracker.internals
    for frame in frames[1:stop]:
        tracker.update(frame)
        yield tracker.internals


@cache
def steps(name, scene):
    return [internals.step for internals in history(name, scene=scene, stop=None)]


@BOTH
def test_tuned_trackers_pass_the_accuracy_gate_on_generated_scenes(name):
    scenes = ["walk", "occlusion", "distractor", "scale", "fast", "lighting"]
    aucs = [summary(np.array([step.box for step in steps(name, s)]), demo(s)[1])["auc"] for s in scenes]
    assert np.mean(aucs) > 0.7, aucs


@BOTH
def test_a_target_that_leaves_is_reported_lost_and_found_again(name):
    truth, run = demo("leaving")[1], steps(name, "leaving")
    absent = np.isnan(truth[:, 0])
    statuses = np.array([step.status for step in run])
    overlaps = np.nan_to_num(overlap([step.box for step in run], truth))
    assert (statuses[absent] != Status.TRACKING).mean() > 0.9
    assert Status.RECOVERED in statuses
    assert overlaps[-10:].min() > 0.5
    clear = (overlaps > 0.5) | (overlaps < 0.1)
    assert roc_auc_score(overlaps[clear] > 0.5, np.array([step.confidence for step in run])[clear]) > 0.9


@BOTH
def test_learning_pauses_and_the_search_widens_during_drift(name):
    frames, truth = demo("walk")
    tracker = tracking.create(name)
    tracker.init(frames[0], truth[0])
    before = tracker.update(frames[1])
    step = tracker.update(np.full_like(frames[0], 90))
    assert (step.status, step.events) == (Status.LOST, (Event.DRIFT, Event.PAUSED))
    assert overlap(step.box, before.box) > 0.8
    assert tracker.internals.learned is tracker.internals.model
    assert max(search.reach for search in tracker.internals.searches) == 2
    assert tracker.update(np.roll(frames[2], 100, axis=1)).status is Status.RECOVERED
    assert overlap(tracker.internals.box, truth[2] + (100, 0, 0, 0)) > 0.6


@BOTH
@PRESETS
def test_a_seed_fixes_the_result_and_a_checkpoint_continues_it_exactly(name, preset):
    frames, truth = demo("walk")
    tracker = tracking.create(name, preset)
    tracker.init(frames[0], truth[0])
    boxes = [tracker.update(frame).box for frame in frames[1:8]]
    restored = pickle.loads(pickle.dumps(tracker))
    boxes += [restored.update(frame).box for frame in frames[8:31]]
    assert boxes == [internals.box for internals in history(name, preset)][1:]
    assert boxes != [internals.box for internals in history(name, preset, seed=1)][1:]


@BOTH
@PRESETS
def test_a_second_init_forgets_the_first(name, preset):
    frames, truth = demo("walk")
    tracker = tracking.create(name, preset)
    tracker.init(frames[20][:200], (10, 10, 30, 80))
    tracker.update(frames[21][:200])
    tracker.init(frames[0], truth[0])
    assert [tracker.update(frame) for frame in frames[1:8]] == [i.step for i in history(name, preset, stop=8)][1:]


@BOTH
def test_a_bare_tracker_gives_a_runs_boxes_however_many_threads_are_allowed(name):
    run = tracking.track(tracking.open_sequence("demo:walk").trim(0, 31), name)
    with threadpool_limits(4):
        assert [list(internals.box) for internals in history(name)] == run.boxes.tolist()


@BOTH
def test_checkpoints_stay_small_however_long_the_run(name):
    frames, truth = demo("walk")
    tracker = tracking.create(name)
    tracker.init(frames[0], truth[0])
    for frame in frames[1:] + frames[::-1]:
        tracker.update(frame)
    assert len(pickle.dumps(tracker)) < 600_000


def test_mkb_paper_preset_has_the_stated_sizes_and_schedule():
    first, *later = history("mkb", "paper", stop=11)
    assert [rows.shape[1] for rows in first.samples.features] == [64, 128, 128]
    assert first.learned_from.positive.tolist() == [True] * 20 + [False] * 20
    assert overlap(first.learned_from.boxes[20:], first.box).max() <= 0.25
    assert [internals.index for internals in later if Event.UPDATE in internals.step.events] == [5, 10]
    assert later[4].learned_from.positive.tolist() == [True, False, False, False, False] * 5
    assert overlap(later[4].learned_from.boxes[1:5], later[0].box).max() < 1e-9
    (particles,) = later[0].search.passes
    assert len(particles.poses) == 200
    assert 1 < len(later[4].learned.boosting.picks) <= 10


def test_mkb_judges_its_svms_on_boxes_that_they_were_not_trained_on():
    *_, last = history("mkb", "paper", stop=6)
    trials = last.learned.boosting.trials
    result = (trials.poses == last.pose).all(axis=1)
    assert last.model.updated_on == 0
    assert trials.outputs[:, result] == pytest.approx(last.search.scorer.respond(last.pose[None]).outputs, abs=1e-4)


def test_mkb_keeps_to_its_budget_and_to_the_first_positives():
    *_, last = history("mkb", budget=40)
    assert len(last.learned.pool.samples) <= 40
    assert last.learned.pool.samples.anchors.sum() == 6


def test_wmil_paper_preset_has_the_stated_sizes_and_schedule():
    run = list(history("wmil", "paper"))
    last = run[-1]
    assert (len(last.model.pool.columns), len(last.model.strong.selected)) == (150, 20)
    assert {len(last.model.pool.rectangles(feature)) for feature in range(150)} == {2, 3, 4}
    assert [i.index for i in run if Event.UPDATE in i.step.events] == [*range(10), 19, 29]
    assert [frame.index for frame in last.learned.retained] == [0, 1, 2, *range(22, 31)]
    distances = np.linalg.norm(last.bags.poses[:, :2] - last.pose[:2], axis=1) * 45 / last.box.size
    assert distances[last.bags.positive].max() == pytest.approx(5)
    assert np.percentile(distances[~last.bags.positive], [0, 100]) == pytest.approx([5, 10])
    (particles,) = last.search.passes
    assert last.pose.tolist() == particles.poses[particles.scores.argmax()].tolist()


def test_wmil_never_reclusters_after_training_when_u_is_zero():
    assert [i.index for i in history("wmil", update_interval=0) if Event.UPDATE in i.step.events] == list(range(10))


def test_superpixel_shares_sum_to_the_response_of_a_box():
    *_, last = history("wmil", stop=3)
    evidence = last.search.scorer.confidence_map
    assert evidence.response_parts(last.pose).sum() == pytest.approx(evidence.responses(last.pose[None])[0], abs=1e-4)
    assert evidence.responses(last.pose[None])[0] > evidence.pixels.mean() + 0.25


@BOTH
def test_optical_flow_follows_a_jerk_of_the_camera_that_the_search_cannot_reach(name):
    frames, truth = demo("walk")
    shift = round(1.5 * np.sqrt(truth[2, 2:].prod()))

    def overlap_after_jerk(**parameters):
        tracker = tracking.create(name, recovery=False, reach=0.5, **parameters)
        tracker.init(frames[0], truth[0])
        tracker.update(frames[1])
        step = tracker.update(np.roll(frames[2], shift, axis=1))
        assert tracker.internals.search.guide == ("flow" if tracker.parameters.motion_model else "motion")
        return overlap(step.box, truth[2] + (shift, 0, 0, 0))

    assert overlap_after_jerk() > 0.7
    assert overlap_after_jerk(motion_model=False) < 0.1


@BOTH
def test_a_target_that_comes_back_far_away_is_found_by_redetection(name):
    frames, truth = demo("walk")
    blank = np.full_like(frames[0], 90)

    def last_step(**parameters):
        tracker = tracking.create(name, **parameters)
        tracker.init(np.hstack([frames[0], blank, blank]), truth[0])
        return [tracker.update(np.hstack([blank, blank, frames[1]])) for _ in range(50)][-1]

    assert overlap(last_step().box, truth[1] + (2 * blank.shape[1], 0, 0, 0)) > 0.7
    assert last_step(redetection=False).status is Status.LOST


@BOTH
def test_a_look_alike_that_stood_beside_the_target_is_not_taken_for_it(name):
    target, ground = data.astronaut()[60:190:2, 170:280:2], np.repeat(data.gravel()[:250, :, None], 3, axis=2)

    def scene(*places):
        frame = ground.copy()
        for x in places:
            frame[100:165, x : x + 55] = target if x == 100 else 0.8 * target
        return frame

    def last_step(first):
        tracker = tracking.create(name)
        tracker.init(first, (100, 100, 55, 65))
        return [tracker.update(scene(260)) for _ in range(30)][-1]

    assert overlap(last_step(scene(100)).box, (260, 100, 55, 65)) > 0.7
    assert last_step(scene(100, 260)).status is Status.LOST


@BOTH
def test_the_box_follows_a_target_that_grows_wider(name):
    target, ground = data.coffee()[100:300, 200:400], np.repeat(data.gravel()[:250, :, None], 3, axis=2)

    def last_overlap(**parameters):
        tracker = tracking.create(name, **parameters)
        for half in range(30, 70):
            frame, box = ground.copy(), (200 - half, 100, 2 * half, 60)
            frame[100:160, 200 - half : 200 + half] = cv2.resize(target, box[2:], interpolation=cv2.INTER_AREA)
            step = tracker.update(frame) if half > 30 else tracker.init(frame, box)
        return overlap(step.box, box)

    assert last_overlap() > 0.8
    assert last_overlap(sizing=False, outline=False) < 0.5


@BOTH
def test_a_lost_target_is_never_reported_with_confidence(name):
    lost = [step.confidence for step in steps(name, "leaving") if step.status is Status.LOST]
    assert lost
    assert np.median(lost) < 0.2


def test_mkb_mirrored_features_are_those_of_the_flipped_frame():
    frames, _ = demo("walk")
    (internals,) = history("mkb", stop=1)
    pose, model = internals.pose, internals.model
    flipped_pose = np.array([frames[0].shape[1] - pose[0], *pose[1:]])
    flipped = model.on(frames[0][:, ::-1].copy(), flipped_pose, 1).describe(flipped_pose[None])
    planes = model.on(frames[0], pose, 1).planes
    mirror, straight = (describe(planes, pose[None], True, mirrored) for mirrored in (True, False))
    for expected, mirrored, plain in zip(flipped, mirror, straight, strict=True):
        assert (expected @ mirrored.T).item() > 0.995 > (expected @ plain.T).item()


def test_wmil_mirrored_features_are_those_of_the_flipped_frame():
    frames, _ = demo("walk")
    (internals,) = history("wmil", stop=1, superpixels=False)
    pose, model = internals.pose, internals.model
    flipped_pose = np.array([frames[0].shape[1] - pose[0], *pose[1:]])
    flipped = model.pool.values(model.on(frames[0][:, ::-1].copy(), flipped_pose, 1).planes, flipped_pose[None])
    assert model.pool.values(model.on(frames[0], pose, 1).planes, pose[None], True) == pytest.approx(flipped, abs=0.04)


@BOTH
def test_a_tracker_has_few_parameters_and_shows_only_those_of_its_parts(name):
    tuned, paper = (tracking.create(name, preset).parameters for preset in ("tuned", "paper"))
    assert len(tuned.declarations()) <= 30
    assert {"motion_prior", "outline_rate"} <= tuned.in_use().keys() - paper.in_use().keys()


@BOTH
def test_every_remedy_is_a_change_that_a_running_tracker_takes(name):
    frames, truth = demo("walk")
    tracker = tracking.create(name, "paper")
    tracker.init(frames[0], truth[0])
    preset = tracker.parameters
    for advice in tracker.advice:
        tracker.change(**preset.values() | advice.changes(preset))
        assert overlap(tracker.update(frames[0]).box, truth[0]) > 0.5, advice.title


@BOTH
def test_any_boxes_score_as_the_search_scored_them(name):
    frames, truth = demo("walk")
    tracker = tracking.create(name, learning=False, motion_model=False)
    tracker.init(frames[0], truth[0])
    tracker.update(frames[1])
    wide = tracker.internals.search.passes[0]
    scores = tracker.score(frames[1], np.vstack([wide.boxes, [np.nan] * 4]))
    assert scores[:-1] == pytest.approx(wide.scores, abs=0.05 * float(np.ptp(wide.scores)))
    assert np.isnan(scores[-1])
