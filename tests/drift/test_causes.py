import json

import numpy as np
import pytest

import tracking
from benchmarks.drift_cases import MISTAUGHT_FRAME
from tracking import figures
from tracking.analysis.drift import Cause
from tracking.geometry import overlap
from tracking.runs import import_result

LEAP = "scene:jump=0.8,frames=40,resolution=180"
TRACKERS = ("mkb", "wmil")


@pytest.mark.parametrize("tracker", TRACKERS)
@pytest.mark.parametrize("cause", ["never sampled", "out-scored", "size", "hidden", "bad update"])
def test_a_failure_built_on_purpose_gets_its_cause_and_its_pictures(failing, cause, tracker):
    run, case = failing(cause, tracker)
    episode = run.drifts()[0]
    assert episode.cause == cause
    # A twin and an occluder close in over many frames, and the box may give way on any of them.
    assert abs(episode.start - case.onset) <= (12 if cause in ("out-scored", "hidden") else 5)
    assert episode.explanation.endswith(".")
    for figure in (figures.cause_figure(run, episode), figures.episode_filmstrip(run, episode)):
        assert json.loads(figure.to_json())["layout"]["images"]


@pytest.mark.parametrize("tracker", TRACKERS)
def test_the_update_that_was_fed_the_background_is_named(failing, tracker):
    evidence = failing("bad update", tracker)[0].drifts()[0].evidence
    assert evidence.update == MISTAUGHT_FRAME
    assert evidence.margins[MISTAUGHT_FRAME - 1] > max(evidence.margins[MISTAUGHT_FRAME], 0)


@pytest.mark.parametrize("tracker", TRACKERS)
def test_the_scores_shown_are_the_trackers_own(failing, tracker):
    run, _ = failing("out-scored", tracker)
    evidence = run.drifts()[0].evidence
    duel, internals = evidence.duel, run.inspect(evidence.frame)
    assert duel.rival_score > duel.true_score
    assert duel.rival_box == pytest.approx(run.boxes[evidence.frame])
    assert duel.rival_score == pytest.approx(internals.probe().score, abs=1e-5)
    assert overlap(duel.true_box, run.sequence.truth[evidence.frame]) > 0.6


def test_a_target_hidden_under_an_unbroken_annotation_is_still_seen_to_be_hidden(failing):
    run, case = failing("hidden", "mkb")
    annotated = tracking.track(run.sequence.with_truth(case.scene.facts.boxes), "mkb", preset="paper", seed=case.seed)
    assert annotated.drifts()[0].cause is Cause.HIDDEN


def test_a_tracker_that_demands_too_much_distrusts_its_own_find():
    strict = {"lost_below": 1.5, "found_above": 1.5, "follow_above": 1.5}
    run = tracking.track("scene:frames=40,speed=0.3,resolution=180", "mkb").fork(10, **strict)
    assert run.drifts()[0].cause is Cause.DISTRUSTED
    assert figures.cause_figure(run, run.drifts()[0]).layout.images


@pytest.mark.parametrize("frame", [0, 8])
def test_a_box_drawn_off_the_target_is_a_bad_start(frame):
    run = tracking.track(LEAP, "pf").fork(frame, box=(250, 10, 30, 30))
    episode = run.drifts()[0]
    assert (episode.start, episode.cause) == (frame, Cause.BAD_START)
    assert figures.cause_figure(run, episode).layout.images


def test_the_particle_filter_shows_what_it_never_sampled():
    run = tracking.track(LEAP, "pf", motion=0.05)
    episode = run.drifts()[0]
    assert (episode.start, episode.cause) == (20, Cause.UNSAMPLED)
    assert len(episode.evidence.particles) == 200
    assert figures.cause_figure(run, episode).layout.images


@pytest.mark.parametrize(("missing", "words"), [(False, "cannot show"), (True, "no box")])
def test_a_bare_result_leaves_a_leap_unclear(missing, words):
    sequence = tracking.open_sequence(LEAP)
    boxes = sequence.truth.copy()
    boxes[20:] = np.nan if missing else boxes[19]
    run = import_result(sequence, boxes)
    (episode,) = run.drifts()
    assert (episode.start, episode.cause) == (20, Cause.UNCLEAR)
    assert words in episode.explanation
    assert figures.cause_figure(run, episode).layout.images
    assert figures.episode_filmstrip(run, episode).layout.images


@pytest.mark.parametrize("frames", [1, 2])
def test_the_shortest_clips_have_no_episode(frames):
    assert tracking.track(f"scene:frames={frames},resolution=90", "mkb").drifts() == []
