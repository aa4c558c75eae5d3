"""The pictures show the numbers that chose the box. Each is checked against the paper's formula, worked out here."""

import base64
import re

import cv2
import numpy as np
import pytest
from pytest import approx

import tracking
from tests.inspection.clips import SEEN
from tracking import figures
from tracking.explanations.wmil.superpixels import Segments
from tracking.figures.inspection.catalog import views_of
from tracking.figures.inspection.panel import Focus
from tracking.geometry import Box
from tracking.trackers.mkb.boosting import ERROR_FLOOR
from tracking.trackers.mkb.parameters import SVM_NAMES
from tracking.trackers.wmil import clusters as clustering
from tracking.trackers.wmil import weak
from tracking.trackers.wmil.bags import softening

FRAME = 13


def data(figure):
    return {name: np.array(column) for name, column in figure.layout.meta["table"].items()}


def panel(run, view, frame, choice="", point=None):
    return views_of(run)[view].panel(Focus(run, frame, choice, point))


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
    for name, each in (("probe", box), ("result", run.boxes[FRAME]), ("truth", run.sequence.truth[FRAME])):
        assert parts[name].sum() == approx(internals.probe(each).score, abs=1e-4)
    assert parts["result"].sum() > parts["probe"].sum()


def test_the_best_score_shown_is_the_papers_own_quantity(mkb):
    internals, equation = mkb.inspect(FRAME), panel(mkb, "stages", FRAME, "score").equation
    responses = internals.search.scorer.respond(internals.search.passes[0].poses)
    affinities = 1 - (1 - internals.model.settings.lac_floor) * np.exp(
        -abs(responses.to_positive - responses.to_negative)
    )
    assert rf"\max_i F(x_i) = {(internals.model.betas @ (affinities * responses.outputs)).max():+.2f}" in equation


def test_a_score_that_holds_the_map_is_not_called_h(wmil):
    assert ("H_K" in panel(wmil, "stages", FRAME, "score").equation) == (not wmil.parameters_at(0).map_weight)


@pytest.mark.parametrize(
    ("changes", "reason"),
    [
        ({"preset": "paper", "reach": 0.1}, "not sampled"),
        ({"preset": "paper"}, "weighted mean"),
        ({"motion_prior": 2.0, "reach": 2.0, "recovery": False}, "motion prior"),
    ],
)
def test_the_probe_tells_why_a_better_box_lost(changes, reason):
    run = tracking.track("scene:frames=30,resolution=180,jump=0.6,speed=1", "mkb", **changes)
    for frame in range(1, len(run)):
        tried = run.inspect(frame).search.passes[0]
        box = run.sequence.truth[frame] if "sampled" in reason else tried.boxes[tried.scores.argmax()]
        if reason in views_of(run)["probe"].panel(Focus(run, frame, box=Box(*box))).note:
            return
    pytest.fail("The reason was never given.")


def test_the_split_by_superpixel_sums_to_the_same_scores(wmil):
    box = Box(200, 30, *wmil.boxes[FRAME, 2:])
    whole, split = data(figures.probe_parts(wmil, FRAME, box)), data(figures.probe_superpixels(wmil, FRAME, box))
    for name in ("probe", "result", "truth"):
        assert split["part"][split["box"] == name].sum() == approx(whole[name].sum(), rel=1e-5, abs=1e-4)


def test_the_drawn_particles_weighted_mean_is_the_searchs_find(run):
    stage = "fine" if run.recipe.preset == "tuned" else "wide"
    figure = figures.particle_weights(run, FRAME, stage)
    dots = next(trace for trace in figure.data if trace.type == "scatter" and trace.marker.colorscale)
    weights = 10 ** np.array(dots.marker.color)
    found = run.inspect(FRAME).search.pose[:2]
    assert weights @ np.column_stack([dots.x, dots.y]) / weights.sum() == approx(found, abs=0.05)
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
        scorer = internals.model.on(internals.frame, internals.search.origin, internals.model.settings.reach)
        assert shown.z[row][column] == approx(
            scorer.score(np.array([[*box.center, width, height, angle]]))[0], abs=1e-4
        )


def test_the_svms_maps_add_up_to_f_with_and_without_lac(mkb):
    each, combined = data(figures.lac_by_svm(mkb, FRAME)), data(figures.lac_maps(mkb, FRAME))
    betas = {name: beta for name, beta in zip(SVM_NAMES, mkb.inspect(FRAME).model.betas, strict=True) if beta}
    plain = sum(beta * each[f"{name} h(x)"] for name, beta in betas.items())
    constrained = sum(beta * each[f"{name} A(x)"] * each[f"{name} h(x)"] for name, beta in betas.items())
    assert plain == approx(combined["F without LAC"], abs=1e-3)
    assert constrained == approx(combined["F with LAC"], abs=1e-3)


def test_a_boosting_rounds_errors_follow_from_its_sample_weights(mkb):
    boosting = mkb.inspect(FRAME).model.boosting
    training, shown = boosting.trials, data(figures.boosting_round(mkb, FRAME, len(boosting.picks)))
    errors, weights = (shown["value"][shown["quantity"] == name] for name in ("error", "sample weight"))
    sizes, wrong = weights * np.abs(training.outputs), training.labels * training.outputs < 0
    assert errors == approx((sizes * wrong).sum(axis=1) / sizes.sum(axis=1), abs=1e-4)


def test_every_view_gives_an_svm_one_beta_and_names_one_update(mkb):
    update = [frame for frame, events in enumerate(mkb.events) if "update" in events][1]
    heatmap, shares = traces(figures.svm_weights_over_time(mkb), "heatmap")[0], data(figures.feature_shares(mkb))
    for frame, made in ((0, 0), (update, 0), (update + 1, update)):
        boosting, betas = mkb.inspect(made).learned.boosting, data(figures.svm_grid(mkb, frame))["beta"]
        errors = boosting.errors[np.arange(len(boosting.picks)), boosting.picks].clip(ERROR_FLOOR)
        assert betas == approx(np.bincount(boosting.picks, np.log((1 - errors) / errors) / 2, 12), abs=1e-4)
        assert betas == approx(np.nan_to_num(heatmap.z)[:, np.searchsorted(heatmap.x, frame) - 1], abs=1e-4)
        by_feature = betas.reshape(3, 4).sum(axis=1) / betas.sum()
        assert by_feature == approx([shares[name][frame] for name in ("colour", "hog", "sift")], abs=1e-4)
        for view in ("svms", "lac", "boosting"):
            shown = panel(mkb, view, frame, "1" if view == "boosting" else SVM_NAMES[boosting.picks[0]])
            assert f"= {betas[boosting.picks[0]]:.2f}" in shown.equation
            assert f"after frame {made}." in shown.note


def test_a_chosen_svm_stays_chosen_when_it_is_dropped(mkb):
    dropped = SVM_NAMES[mkb.inspect(FRAME).model.betas.argmin()]
    shown = panel(mkb, "lac", FRAME, dropped)
    assert (dropped in shown.options, "did not select" in shown.note) == (True, True)
    assert shown.map.label.startswith("A(x) · h(x) of ")


def test_the_change_of_the_score_map_is_what_the_last_update_did(mkb):
    update = mkb.inspect(FRAME).model.updated_on
    after, skipped = (
        data(figures.view_figure(run, update + 1, "scores")) for run in (mkb, mkb.fork(update, learning=False))
    )
    assert after["Before the last update"] == approx(skipped["Now"], abs=1e-4)
    assert after["The change"] == approx(after["Now"] - skipped["Now"], abs=1e-4)


def test_the_projection_keeps_each_side_of_the_affinity(mkb):
    shown, internals = data(figures.sample_projection(mkb, FRAME, "hog linear")), mkb.inspect(FRAME)
    responses = internals.search.scorer.respond(internals.search.passes[0].poses)
    gap = (shown["along"][shown["kind"] == "μ⁺"] - shown["along"][shown["kind"] == "μ⁻"])[0]
    row = SVM_NAMES.index("hog linear")
    expected = (responses.to_negative[row] ** 2 - responses.to_positive[row] ** 2) / (2 * gap)
    assert np.corrcoef(shown["along"][shown["kind"] == "particle"], expected)[0, 1] == approx(1, abs=1e-3)
    assert np.mean(np.sign(shown["along"][shown["kind"] == "particle"]) == np.sign(expected)) > 0.98


def test_the_support_vectors_balance_and_come_from_earlier_frames(mkb):
    shown = data(figures.support_vectors(mkb, FRAME, "sift rbf"))
    assert shown["weight"] @ shown["label"] == approx(0, abs=1e-3)
    assert shown["frame"].min() == 0
    assert shown["frame"].max() < FRAME


def test_the_queue_holds_the_frames_since_the_last_update(mkb):
    updates = [frame for frame, events in enumerate(mkb.events) if "update" in events and frame <= SEEN]
    for frame in (updates[-1], updates[-1] - 1):
        shown = data(figures.sample_queue(mkb, frame))
        assert np.unique(shown["frame"][shown["label"] > 0]).tolist() == list(range(updates[-2] + 1, frame + 1))


def test_superpixel_confidence_follows_from_the_clusters_shown(wmil):
    superpixels, clusters = data(figures.superpixel_maps(wmil, FRAME)), data(figures.cluster_confidences(wmil, FRAME))
    assert clusters["confidence"] == approx(
        (clusters["S+"] - clusters["S-"]) / (clusters["S+"] + clusters["S-"]), abs=1e-4
    )
    priors = clusters["confidence"][np.argsort(clusters["cluster"])][superpixels["cluster"]]
    fading = np.exp(-clustering.ETA * superpixels["distance"])
    assert superpixels["confidence"] == approx(fading * priors, abs=1e-4)


@pytest.mark.parametrize("angle", [0, 30])
def test_superpixels_are_drawn_where_the_tracker_has_them(wmil, angle):
    internals = wmil.inspect(FRAME)
    mapped = internals.model.on(internals.frame, internals.pose + np.eye(5)[4] * angle, 1.0).confidence_map
    segments, labels = Segments.of(mapped, internals.model.clusters), mapped.superpixels.labels
    rows, columns = np.nonzero(segments.labels >= 0)
    points = np.column_stack([columns + 0.5, rows + 0.5]) / segments.labels.shape[::-1] * segments.box[2:]
    across, down = (mapped.region.locate(points + segments.box[:2]).clip(0, 0.9999) * labels.shape[::-1]).T
    assert np.mean(labels[down.astype(int), across.astype(int)] == segments.labels[rows, columns]) > 0.99


def test_uniform_weights_are_what_a_fork_without_weights_learns(wmil):
    shown = figures.training_bags(wmil, FRAME)
    ours, uniform = wmil.inspect(FRAME).bags, wmil.fork(FRAME, instance_weights=False).inspect(FRAME).bags
    words = " ".join(shown.data[0].text)
    assert f"{len(set(uniform.selection.picks) - set(ours.selection.picks))} of the" in words
    assert sum(weight or 0 for weight in data(shown)["weight"]) == approx(1, abs=1e-4)


def test_each_greedy_pick_beats_its_runners_up(wmil):
    shown = data(figures.greedy_steps(wmil, FRAME))
    assert shown["log-likelihood"] == approx(shown["positive term"] + shown["negative term"], abs=1e-4)
    best = shown["log-likelihood"][shown["picked"]]
    assert (shown["log-likelihood"] <= best[shown["step"] - 1] + 1e-5).all()


def test_bags_and_selection_open_on_the_frames_likelihood(wmil):
    shown, bags = data(figures.training_bags(wmil, FRAME)), wmil.inspect(FRAME).bags
    picks, positive = bags.selection.picks, shown["positive"]
    chances = 1 / (1 + np.exp(-bags.outputs[:, picks].sum(axis=1) / softening(len(picks))))
    assert shown["posterior"] == approx(chances, abs=1e-5)
    terms = np.log(shown["weight"][positive].astype(float) @ chances[positive]), np.log(np.mean(1 - chances[~positive]))
    assert sum(terms) == approx(data(figures.likelihood_over_time(wmil))["log-likelihood"][FRAME], abs=1e-4)
    for view in ("bags", "selection"):
        numbers = re.findall(r"-?\d+\.\d+", panel(wmil, view, FRAME).equation)
        assert [*map(float, numbers)] == approx([*terms, sum(terms)], abs=1e-3)


def test_a_chosen_cluster_is_followed_by_its_looks_or_said_to_be_gone(wmil):
    before, after = (wmil.inspect(frame).model.clusters for frame in (2, FRAME))
    renumbered = 0
    for cluster, center in enumerate(before.centers[:12]):
        shown, distances = (
            panel(wmil, "clusters", FRAME, f"{cluster}@1"),
            np.linalg.norm(after.centers - center, axis=1),
        )
        assert ("is gone" in shown.note) == (distances.min() > clustering.BANDWIDTH)
        if "is gone" not in shown.note:
            assert shown.chosen == f"{distances.argmin()}@{after.index}"
            renumbered += distances.argmin() != cluster
    assert renumbered
    assert "is gone" in panel(wmil, "clusters", FRAME, "999@1").note


def test_a_weak_classifiers_vote_is_the_log_ratio_of_the_gaussians_shown(wmil):
    shown = data(figures.haar_features(wmil, FRAME))
    target, background = (
        -0.5 * ((shown["value"] - shown[f"{side} mean"]) / shown[f"{side} sigma"]) ** 2 - np.log(shown[f"{side} sigma"])
        for side in ("target", "background")
    )
    limit = weak.LIMIT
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
        fired = shown["passed"][shown["test"] == "drift"].all()
        assert fired or "drift" not in run.events[frame]
        assert not fired or run.inspect(frame).location.held_at is not None or "recovery" in run.events[frame]
    assert data(figures.recovery_over_time(run))["paused"].tolist() == ["paused" in events for events in run.events]
