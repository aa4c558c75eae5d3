"""The pictures show the numbers that chose the box. Each is checked against the paper's formula, worked out here."""

import base64

import cv2
import numpy as np
import pytest
from pytest import approx

import tracking
from tests.inspection.clips import LOST, SEEN
from tracking import figures
from tracking.explanations.mkb.boosting import latest_training
from tracking.explanations.mkb.svms import takeover_verdict
from tracking.explanations.wmil.superpixels import Segments
from tracking.geometry import Box, centers
from tracking.trackers.mkb.parameters import SVM_NAMES

FRAME = 13


def data(figure):
    return {name: np.array(column) for name, column in figure.layout.meta["table"].items()}


def traces(figure, kind):
    return [trace for trace in figure.data if trace.type == kind]


def test_the_probes_parts_sum_to_the_score_that_the_tracker_gave_that_box(run):
    """A particle that was scored in full is probed where it stood."""
    internals = run.inspect(FRAME)
    scored = [each for each in internals.search.passes if each.stage in ("wide", "fine")][-1]
    farthest = np.hypot(*(scored.poses - internals.search.origin)[:, :2].T).argmax()
    for particle in (scored.scores.argmax(), scored.scores.argmin(), farthest):
        probe = internals.probe(Box(*scored.boxes[particle]), scored.poses[particle, 4])
        assert probe.score == approx(scored.scores[particle], abs=1e-4)

    box = Box(*run.boxes[FRAME] + (9, -4, 0, 0))
    parts = data(figures.probe_parts(run, FRAME, box))
    for name, each in (("probe", box), ("winner", run.boxes[FRAME]), ("truth", run.sequence.truth[FRAME])):
        assert parts[name].sum() == approx(internals.probe(each).score, abs=1e-4)
    assert parts["winner"].sum() > parts["probe"].sum()


def test_the_split_by_superpixel_sums_to_the_same_scores(wmil):
    box = Box(200, 30, *wmil.boxes[FRAME, 2:])
    whole, split = data(figures.probe_parts(wmil, FRAME, box)), data(figures.probe_superpixels(wmil, FRAME, box))
    for name in ("probe", "winner", "truth"):
        assert split["part"][split["box"] == name].sum() == approx(whole[name].sum(), abs=1e-4)


def test_the_drawn_particles_weighted_mean_is_the_result(run):
    stage = "fine" if run.recipe.preset == "tuned" else "wide"
    figure = figures.particle_weights(run, FRAME, stage)
    dots = next(trace for trace in figure.data if trace.type == "scatter" and trace.marker.colorscale)
    weights = 10 ** np.array(dots.marker.color)
    assert weights @ np.column_stack([dots.x, dots.y]) / weights.sum() == approx(centers(run.boxes[FRAME]), abs=0.05)
    assert f"{1 / np.square(data(figure)['weight']).sum():.1f} effective" in "".join(figure.data[0].text)


def test_a_closeup_shows_the_frames_own_pixels_where_its_axes_say(mkb):
    image = next(image for image in figures.frame_stage(mkb, FRAME).layout.images if image.xref == "x2")
    pixels = cv2.imdecode(
        np.frombuffer(base64.b64decode(image.source.partition(",")[2]), np.uint8), cv2.IMREAD_COLOR_RGB
    )
    x, y, w, h = mkb.boxes[FRAME].round().astype(int)
    across, down = pixels.shape[1] / image.sizex, pixels.shape[0] / image.sizey
    rows = slice(round((y - image.y) * down), round((y + h - image.y) * down))
    shown = pixels[rows, round((x - image.x) * across) : round((x + w - image.x) * across)]
    real = mkb.sequence[FRAME][y : y + h, x : x + w]
    assert np.corrcoef(cv2.resize(shown, (w, h), interpolation=cv2.INTER_AREA).ravel(), real.ravel())[0, 1] > 0.97


def test_each_cell_of_the_lac_map_is_the_score_of_a_box_centred_there(mkb):
    internals, shown = mkb.inspect(FRAME), traces(figures.lac_maps(mkb, FRAME), "heatmap")[-1]
    _, _, width, height, angle = internals.search.origin
    for row, column in ((12, 12), (5, 15), (17, 9)):
        box = Box.around(shown.x0 + column * shown.dx, shown.y0 + row * shown.dy, width, height)
        assert shown.z[row][column] == approx(internals.probe(box, angle).score, abs=1e-4)


def test_the_svms_maps_add_up_to_f_with_and_without_lac(mkb):
    each, combined = data(figures.lac_by_svm(mkb, FRAME)), data(figures.lac_maps(mkb, FRAME))
    betas = {
        name: beta for name, beta in zip(SVM_NAMES, mkb.inspect(FRAME).model.classifier.betas, strict=True) if beta
    }
    plain = sum(beta * each[f"{name} h(x)"] for name, beta in betas.items())
    constrained = sum(beta * each[f"{name} A(x)"] * each[f"{name} h(x)"] for name, beta in betas.items())
    assert plain == approx(combined["F without LAC"], abs=1e-4)
    assert constrained == approx(combined["F with LAC"], abs=1e-4)


def test_a_boosting_rounds_errors_follow_from_its_sample_weights(mkb):
    _, training = latest_training(mkb, FRAME)
    shown = data(figures.boosting_round(mkb, FRAME, len(training.rounds)))
    errors, weights = (shown["value"][shown["quantity"] == name] for name in ("error", "sample weight"))
    sizes, wrong = weights * np.abs(training.outputs), training.samples.labels * training.outputs < 0
    assert errors == approx((sizes * wrong).sum(axis=1) / sizes.sum(axis=1), abs=1e-4)


def test_the_grid_the_heatmap_and_the_shares_agree(mkb):
    heatmap, shares = traces(figures.svm_weights_over_time(mkb), "heatmap")[0], data(figures.feature_shares(mkb))
    for frame in (0, 5, FRAME, LOST):
        grid = np.nan_to_num(traces(figures.svm_grid(mkb, frame), "heatmap")[0].z)
        assert grid.ravel() == approx(np.nan_to_num(heatmap.z)[:, np.searchsorted(heatmap.x, frame) - 1], abs=1e-6)
        assert grid.sum(axis=1) == approx([shares[name][frame] for name in ("colour", "hog", "sift")], abs=1e-5)
        assert grid.sum() == approx(1)


def test_hog_takes_over_only_where_its_share_rises():
    scene = tracking.open_sequence("scene:frames=40,resolution=180,occlusion=0.45")
    hidden = np.flatnonzero(
        data(figures.feature_shares(run := tracking.track(scene, "mkb", features="sift")))["hidden"]
    )
    assert takeover_verdict(run).startswith("**HoG does not take over:** it has 0%")
    settings = {"features": "hog", "update_interval": 1, "recovery": False, "pause_below": 0}
    assert takeover_verdict(run.fork(int(hidden[0]), until=int(hidden[-1]), **settings)).startswith("**HoG takes over")


def test_the_projection_keeps_each_side_of_the_affinity(mkb):
    shown, internals = data(figures.sample_projection(mkb, FRAME, "hog linear")), mkb.inspect(FRAME)
    responses = internals.search.view.respond(internals.search.passes[0].poses)
    gap = (shown["along"][shown["kind"] == "μ⁺"] - shown["along"][shown["kind"] == "μ⁻"])[0]
    row = SVM_NAMES.index("hog linear")
    expected = (responses.to_negative[row] ** 2 - responses.to_positive[row] ** 2) / (2 * gap)
    assert shown["along"][shown["kind"] == "particle"] == approx(expected, abs=1e-3)


def test_the_support_vectors_balance_and_come_from_earlier_frames(mkb):
    shown = data(figures.support_vectors(mkb, FRAME, "sift rbf"))
    assert shown["weight"] @ shown["label"] == approx(0, abs=1e-3)
    assert shown["frame"].min() == 0
    assert shown["frame"].max() < FRAME


def test_the_queue_holds_the_frames_since_the_last_update(mkb):
    updates = [frame for frame, events in enumerate(mkb.events) if "update" in events and frame <= SEEN]
    for frame in (updates[-1], updates[-1] - 1):
        shown = data(figures.sample_queue(mkb, frame))
        plain = (shown["label"] > 0) & ~shown["mirrored"]
        assert shown["frame"][plain].tolist() == list(range(updates[-2] + 1, frame + 1))
        assert shown["frame"][shown["mirrored"]].tolist() == [updates[-2] + 1] * bool(mkb.parameters_at(0).mirrored)


def test_superpixel_confidence_follows_from_the_clusters_shown(wmil):
    superpixels, clusters = data(figures.superpixel_maps(wmil, FRAME)), data(figures.cluster_confidences(wmil, FRAME))
    assert clusters["confidence"] == approx(
        (clusters["S+"] - clusters["S-"]) / (clusters["S+"] + clusters["S-"]), abs=1e-4
    )
    priors = clusters["confidence"][np.argsort(clusters["cluster"])][superpixels["cluster"]]
    fading = np.exp(-wmil.parameters_at(FRAME).eta * superpixels["distance"])
    assert superpixels["confidence"] == approx(fading * priors, abs=1e-4)


@pytest.mark.parametrize("angle", [0, 30])
def test_superpixels_are_drawn_where_the_tracker_has_them(wmil, angle):
    internals = wmil.inspect(FRAME)
    evidence = internals.model.view(internals.frame, internals.pose + np.eye(5)[4] * angle, 1.0).evidence
    segments, labels = Segments.of(evidence), evidence.scene.superpixels.labels
    rows, columns = np.nonzero(segments.labels >= 0)
    points = np.column_stack([columns + 0.5, rows + 0.5]) / segments.labels.shape[::-1] * segments.box[2:]
    across, down = (evidence.scene.region.locate(points + segments.box[:2]).clip(0, 0.9999) * labels.shape[::-1]).T
    assert np.mean(labels[down.astype(int), across.astype(int)] == segments.labels[rows, columns]) > 0.99


def test_uniform_weights_are_what_a_fork_without_weights_learns(wmil):
    shown = figures.training_bags(wmil, FRAME)
    ours, uniform = wmil.inspect(FRAME).bags, wmil.fork(FRAME, instance_weights=False).inspect(FRAME).bags
    words = " ".join(shown.data[0].text)
    assert f"{len(set(uniform.selection.picks) - set(ours.selection.picks))} of the" in words
    assert f"{np.exp(uniform.selection.terms[0]):.4f} uniform" in words
    assert sum(weight or 0 for weight in data(shown)["weight"]) == approx(1, abs=1e-4)


def test_each_greedy_pick_beats_its_runners_up_and_the_last_is_the_runs_likelihood(wmil):
    shown = data(figures.greedy_steps(wmil, FRAME))
    assert shown["log-likelihood"] == approx(shown["positive term"] + shown["negative term"], abs=1e-4)
    best = shown["log-likelihood"][shown["picked"]]
    assert (shown["log-likelihood"] <= best[shown["step"] - 1] + 1e-5).all()
    assert best[-1] == approx(data(figures.likelihood_over_time(wmil))["log-likelihood"][FRAME], abs=1e-4)


def test_a_weak_classifiers_vote_is_the_log_ratio_of_the_gaussians_shown(wmil):
    shown = data(figures.haar_features(wmil, FRAME))
    target, background = (
        -0.5 * ((shown["value"] - shown[f"{side} mean"]) / shown[f"{side} sigma"]) ** 2 - np.log(shown[f"{side} sigma"])
        for side in ("target", "background")
    )
    limit = wmil.inspect(FRAME).model.strong.weak.limit
    assert shown["vote"] == approx(np.clip(target - background, -limit, limit), abs=1e-3)


def test_turnover_is_the_share_of_new_features(wmil):
    before, after = (set(data(figures.haar_features(wmil, frame))["feature"]) for frame in (FRAME, FRAME + 1))
    assert data(figures.turnover_over_time(wmil))["turnover"][FRAME] == approx(
        len(after - before) / len(after), abs=1e-5
    )


def test_the_tests_shown_pass_exactly_when_the_tracker_acted_on_them(run):
    run = run.fork(1, recovery=True)
    for frame in range(SEEN - 2, len(run)):
        shown = data(figures.recovery_test(run, frame))
        for test, event in (("drift", "drift"), ("found", "recovery")):
            passed = shown["passed"][shown["test"] == test]
            assert bool(len(passed) and passed.all()) == (event in run.events[frame])
    assert data(figures.recovery_over_time(run))["paused"].tolist() == ["paused" in events for events in run.events]
