import pickle
from functools import cache

import numpy as np
import pytest
from sklearn.metrics import roc_auc_score
from threadpoolctl import threadpool_limits

import tracking
from tracking.analysis.metrics import summary
from tracking.geometry import overlap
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
    assert (step.status, step.events, step.box) == (Status.LOST, (Event.DRIFT, Event.PAUSED), before.box)
    assert tracker.internals.learned is tracker.internals.model
    assert [search.reach for search in tracker.internals.searches] == [1.0, 2.5]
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
    assert first.learned.classifier.lengths == (64, 128, 128)
    assert np.bincount(first.examples.positive).tolist() == [20, 20]
    assert overlap(first.examples.boxes[20:], first.box).max() <= 0.25
    assert [internals.index for internals in later if internals.training] == [5, 10]
    assert later[0].examples.positive.tolist() == [True, False, False, False, False]
    assert overlap(later[0].examples.boxes[1:], later[0].box).max() < 1e-9
    (particles,) = later[0].search.passes
    assert len(particles.poses) == 200
    assert later[0].pose == pytest.approx(particles.weights @ particles.poses)
    assert 1 < len(later[4].training.rounds) <= 10


def test_mkb_score_is_equation_8_over_its_own_support_vectors():
    *_, last = history("mkb", "paper", stop=8)
    classifier, view, poses = last.model.classifier, last.search.view, last.search.passes[0].poses[:5]
    responses, features = view.respond(poses), view.planes.describe(poses)
    for svm, coefficients in enumerate(classifier.coefficients):
        x, vectors = features[svm // 4], classifier.vectors[svm // 4]
        for side, distances in ((1, responses.to_positive), (-1, responses.to_negative)):
            mean = vectors[side * coefficients > 0].mean(axis=0)
            assert distances[svm] == pytest.approx(np.linalg.norm(x - mean, axis=1), abs=2e-3)
    expected = classifier.betas @ (responses.affinities * responses.outputs)
    assert last.search.passes[0].scores[:5] == pytest.approx(expected, abs=1e-3)


def test_mkb_keeps_to_its_budget_and_to_the_first_positives():
    *_, last = history("mkb", budget=40)
    assert len(last.learned.classifier.samples) <= 40
    assert last.learned.classifier.samples.anchors.sum() == 5


def test_wmil_paper_preset_has_the_stated_sizes_and_schedule():
    run = list(history("wmil", "paper"))
    last = run[-1]
    assert (len(last.model.pool.columns), len(last.model.strong.selected)) == (150, 20)
    assert {len(last.model.pool.rectangles(feature)) for feature in range(150)} == {2, 3, 4}
    assert [i.index for i in run if Event.UPDATE in i.step.events] == [*range(10), 19, 29]
    assert [frame.index for frame in last.learned.retained] == [0, 1, 2, *range(22, 31)]
    distances = np.linalg.norm(last.examples.poses[:, :2] - last.pose[:2], axis=1)
    assert distances[last.examples.positive].max() == pytest.approx(5)
    assert np.percentile(distances[~last.examples.positive], [0, 100]) == pytest.approx([5, 10])
    (particles,) = last.search.passes
    assert last.pose.tolist() == particles.poses[particles.scores.argmax()].tolist()


def test_wmil_never_reclusters_after_training_when_u_is_zero():
    assert [i.index for i in history("wmil", update_interval=0) if Event.UPDATE in i.step.events] == list(range(10))


def test_superpixel_shares_sum_to_the_response_of_a_box():
    *_, last = history("wmil", stop=3)
    evidence = last.search.view.evidence
    assert evidence.response_parts(last.pose).sum() == pytest.approx(evidence.responses(last.pose[None])[0], abs=1e-4)
    assert evidence.responses(last.pose[None])[0] > evidence.confidence_map.mean() + 0.25


@BOTH
def test_optical_flow_follows_a_jerk_of_the_camera_that_the_search_cannot_reach(name):
    frames, truth = demo("walk")
    shift = round(1.5 * np.sqrt(truth[2, 2:].prod()))

    def overlap_after_jerk(**parameters):
        tracker = tracking.create(name, recovery=False, reach=0.5, **parameters)
        tracker.init(frames[0], truth[0])
        tracker.update(frames[1])
        step = tracker.update(np.roll(frames[2], shift, axis=1))
        assert tracker.internals.search.guide == ("flow" if tracker.parameters.flow_below else "motion")
        return overlap(step.box, truth[2] + (shift, 0, 0, 0))

    assert overlap_after_jerk() > 0.7
    assert overlap_after_jerk(flow_below=0) < 0.1


@BOTH
def test_a_target_that_comes_back_far_away_is_found_by_roaming(name):
    frames, truth = demo("walk")
    blank = np.full_like(frames[0], 90)

    def last_step(**parameters):
        tracker = tracking.create(name, **parameters)
        tracker.init(np.hstack([frames[0], blank, blank]), truth[0])
        return [tracker.update(np.hstack([blank, blank, frames[1]])) for _ in range(50)][-1]

    assert overlap(last_step().box, truth[1] + (2 * blank.shape[1], 0, 0, 0)) > 0.7
    assert last_step(roam_after=0).status is Status.LOST


@BOTH
def test_a_distant_match_that_does_not_stand_out_is_not_taken_for_the_lost_target(name):
    frames, truth = demo("walk")
    x, y, w, h = truth[0].round().astype(int)
    blank = np.full_like(frames[0], 90)
    twins = blank.copy()
    twins[y : y + h, x + 2 * w : x + 4 * w] = np.tile(frames[0][y : y + h, x : x + w], (1, 2, 1))

    def is_found(**parameters):
        tracker = tracking.create(name, **parameters)
        tracker.init(frames[0], truth[0])
        tracker.update(blank)
        return Event.RECOVERY in tracker.update(twins).events

    assert is_found(found_lead=0)
    assert not is_found()


@BOTH
def test_a_lost_target_is_never_reported_with_confidence(name):
    _, *later = history(name, stop=4, lost_below=1.5, recovery=False)
    assert later[-1].step.status is Status.LOST
    assert later[-1].step.confidence <= 0.5


@BOTH
def test_a_twin_beside_the_target_lowers_the_confidence(name):
    frames, truth = demo("walk")
    x, y, w, h = truth[12].round().astype(int)
    twins = frames[12].copy()
    twins[y : y + h, x + w + 4 : x + 2 * w + 4] = frames[12][y : y + h, x : x + w]

    def confidence(frame):
        tracker = tracking.create(name)
        tracker.init(frames[0], truth[0])
        return [tracker.update(each) for each in (*frames[1:12], frame)][-1].confidence

    assert confidence(twins) < confidence(frames[12]) - 0.2


def test_mkb_mirrored_features_are_those_of_the_flipped_frame():
    frames, _ = demo("walk")
    (internals,) = history("mkb", stop=1)
    pose, model = internals.pose, internals.model
    flipped_pose = np.array([frames[0].shape[1] - pose[0], *pose[1:]])
    flipped = model.view(frames[0][:, ::-1].copy(), flipped_pose, 1).planes.describe(flipped_pose[None])
    planes = model.view(frames[0], pose, 1).planes
    for expected, mirrored, plain in zip(
        flipped, planes.describe(pose[None], True), planes.describe(pose[None]), strict=True
    ):
        assert (expected @ mirrored.T).item() > 0.995 > (expected @ plain.T).item()


def test_wmil_learns_as_much_from_the_mirror_image_as_its_share_says():
    frames, truth = demo("walk")
    x, y, w, h = truth[0]

    def positive_means(frame, box, share):
        tracker = tracking.create("wmil", mirrored=share, positive_radius=0, read_map=False)
        tracker.init(frame, box)
        return tracker.internals.model.strong.positive.mean

    flipped = positive_means(frames[0][:, ::-1].copy(), (frames[0].shape[1] - x - w, y, w, h), 0)
    expected = 0.75 * positive_means(frames[0], truth[0], 0) + 0.25 * flipped
    assert positive_means(frames[0], truth[0], 0.25) == pytest.approx(expected, abs=0.01)
