import numpy as np
import pytest

import tracking
from tests.drift.toys import TROUBLE, Scoring
from tracking import figures
from tracking.analysis.drift import Cause
from tracking.geometry import overlap
from tracking.runs import import_result
from tracking.trackers import registry


def pictured(run):
    episode = run.drifts()[0]
    for finding in episode.findings:
        assert figures.cause_figure(run, episode, finding).layout.images
    assert figures.episode_filmstrip(run, episode).layout.images
    assert episode.explanation.endswith(".")
    return episode


@pytest.mark.parametrize(
    ("trouble", "tracker", "settings", "cause"),
    [
        ("leap", "blind", {}, "leap"),
        ("leap", "scoring", {}, "never sampled"),
        ("leap", "telling", {}, "never sampled"),
        ("growth", "blind", {}, "size"),
        ("growth", "telling", {}, "size"),
        ("pole", "blind", {"rate": 0.5}, "hidden"),
        ("pole", "telling", {"rate": 0.5}, "hidden"),
        ("twin", "telling", {"rate": 0, "reach": 16}, "out-scored"),
        ("calm", "telling", {"mistaught": TROUBLE, "reach": 16}, "bad update"),
        ("dimming", "scoring", {"lost_below": -0.1, "reach": 16}, "distrusted"),
    ],
)
def test_a_failure_built_on_purpose_gets_its_cause_and_its_pictures(clip, trouble, tracker, settings, cause):
    episode = pictured(tracking.track(clip(trouble), tracker, **settings))
    assert (episode.cause, episode.certain) == (cause, True)
    assert abs(episode.start - TROUBLE) <= 8


def test_the_blamed_update_is_the_one_that_put_the_target_behind(clip):
    evidence = tracking.track(clip("calm"), "telling", mistaught=TROUBLE, reach=16).drifts()[0].evidence
    assert evidence.update == TROUBLE
    assert evidence.margins[TROUBLE - 1] > 0 > evidence.margins[TROUBLE]


def test_an_occluder_that_is_learned_makes_a_chain(clip):
    run = tracking.track(clip("pole"), "scoring", rate=0.5)
    episode = pictured(run)
    assert episode.label == "hidden, then bad update"
    assert episode.evidence.update >= TROUBLE - 1
    assert episode.evidence.margins[episode.evidence.update] <= 0


def test_the_scores_shown_are_the_trackers_own(clip):
    run = tracking.track(clip("twin"), "telling", rate=0, reach=16)
    duel = run.drifts()[0].evidence.duel
    own = run.tracker_at(duel.frame - 1).score(run.sequence[duel.frame], [duel.true_box, run.boxes[duel.frame]])
    assert [duel.true_score, duel.rival_score] == pytest.approx(own)
    assert duel.rival_score > duel.true_score
    assert overlap(duel.true_box, run.sequence.truth[duel.frame]) > 0.6


def test_sentences_and_pictures_number_frames_as_the_source_does(clip):
    run = tracking.track(clip("leap").trim(7), "blind")
    episode = run.drifts()[0]
    assert episode.start == TROUBLE - 7
    assert f"frame {TROUBLE} " in episode.explanation
    assert TROUBLE in figures.episode_filmstrip(run, episode).layout.meta["table"]["frame"]


@pytest.mark.parametrize("frame", [0, 8])
def test_a_box_drawn_off_the_target_is_a_bad_start(clip, frame):
    episode = pictured(tracking.track(clip("calm"), "blind").fork(frame, box=(130, 2, 16, 16)))
    assert (episode.start, episode.cause) == (frame, Cause.BAD_START)


@pytest.mark.parametrize(("shift", "cause"), [(30, Cause.LEAP), (np.arange(30) / 2, Cause.SLIDE), (np.nan, "unclear")])
def test_a_bare_result_is_diagnosed_from_its_boxes(clip, shift, cause):
    boxes = clip("calm").truth.copy()
    boxes[TROUBLE:, 1] += shift
    assert pictured(import_result(clip("calm"), boxes)).cause == cause


def test_mixed_evidence_names_both_causes(clip):
    boxes = clip("calm").truth.copy()
    boxes[:, 2:] *= 0.68
    boxes[TROUBLE:, 1] -= np.minimum(np.arange(30) / 3, 3.6)
    episode = pictured(import_result(clip("calm"), boxes))
    assert (episode.label, episode.certain) == ("size or slide", False)
    assert "mixed" in episode.headline


def test_a_cause_that_may_lie_on_unlabelled_frames_is_hedged(clip):
    sparse = clip("leap").with_truth(clip("leap").truth, np.arange(50) % 15 == 0)
    episode = pictured(tracking.track(sparse, "scoring"))
    assert (episode.loss, episode.certain) == (30, False)
    assert "14 frames before it have no true box" in episode.explanation


class Broken(Scoring):
    def score(self, frame, boxes):
        return [0.0]


def test_a_broken_score_leaves_the_boxes_to_speak(clip):
    registry.register("broken", Broken)
    episode = pictured(tracking.track(clip("leap"), "broken"))
    assert episode.cause is Cause.LEAP
    assert "one finite number for each" in episode.explanation


@pytest.mark.parametrize("tracker", ["mkb", "wmil", "pf"])
def test_the_built_in_trackers_use_the_same_door(clip, tracker):
    truth = clip("calm").truth.copy()
    truth[TROUBLE:, 0] -= 48
    episode = pictured(tracking.track(clip("calm").with_truth(truth).trim(10, 30), tracker))
    assert len(episode.evidence.particles) > 10
    assert episode.evidence.duel.lead < 0


@pytest.mark.parametrize("frames", [1, 2])
def test_the_shortest_clips_have_no_episode(clip, frames):
    assert tracking.track(clip("calm").trim(0, frames), "scoring").drifts() == []
