import numpy as np
import pytest

import tracking
from tests.drift.toys import FRAMES, TROUBLE
from tracking import figures
from tracking.analysis.drift import audit_updates
from tracking.analysis.drift.examples import Learned


def frames_of(run):
    return [update.frame for update in audit_updates(run)]


def test_shares_are_of_each_examples_own_area():
    truth = np.array([(0, 0, 10, 10), [np.nan] * 4, [np.nan] * 4])
    boxes = np.array([(3, 3, 4, 4), (5, 0, 10, 10), (-5, -5, 20, 20), (3, 3, 4, 4), (3, 3, 4, 4)], float)
    learned = Learned(np.array([0, 0, 0, 1, 2]), boxes, np.ones(5, bool))
    shares = learned.target_shares(truth, absent=np.array([False, True, False]))
    np.testing.assert_array_equal(shares, [1, 0.5, 0.25, 0, np.nan])


def test_an_update_holds_the_whole_queue_of_a_tracker_that_retrains(clip):
    run = tracking.track(clip("calm").trim(0, 17), "mkb", preset="paper", update_interval=5)
    assert frames_of(run) == [0, 5, 10, 15]
    learned = audit_updates(run)[2].learned
    assert set(learned.frames[learned.positive]) == {6, 7, 8, 9, 10}


@pytest.mark.parametrize("tracker", ["scoring", "telling"])
def test_a_skipped_update_is_missing_from_the_audit(clip, tracker):
    run = tracking.track(clip("calm"), tracker)
    assert set(frames_of(run)) - set(frames_of(run.fork(10, until=11, learning=False))) == {10}


def test_the_mistaught_update_stands_out(clip):
    run = tracking.track(clip("calm"), "telling", mistaught=TROUBLE)
    worst = min(audit_updates(run)[1:], key=lambda each: each.margin_change)
    assert worst.frame == TROUBLE
    assert worst.background_in_positives == pytest.approx(14 / 16, abs=0.05)
    assert worst.margin_before > 0 > worst.margin_after
    assert figures.update_examples(run, worst).layout.images
    assert list(figures.update_timeline(run).data[0].x) == frames_of(run)


def test_the_blamed_update_is_marked_and_measured_as_its_episode_measures_it(clip):
    run = tracking.track(clip("pole"), "scoring", rate=0.5)
    evidence = run.drifts()[0].evidence
    (blamed,) = (each for each in audit_updates(run) if each.blamed)
    assert (blamed.frame, blamed.tested_on) == (evidence.update, evidence.duel.frame)
    assert blamed.margin_before > 0 >= blamed.margin_after == evidence.margins[blamed.frame]
    assert figures.update_timeline(run).data[-1].x == [blamed.frame]


def test_an_update_made_while_the_target_is_hidden_is_tested_on_an_earlier_frame(clip):
    truth = clip("calm").truth.copy()
    truth[TROUBLE : TROUBLE + 5] = np.nan
    update = audit_updates(tracking.track(clip("calm").with_truth(truth), "scoring"))[TROUBLE + 1]
    assert (update.tested_on, update.background_in_positives) == (TROUBLE - 1, 1)
    assert np.isfinite(update.margin_change)


def test_without_truth_the_audit_has_margins_but_no_shares(clip):
    run = tracking.track(clip("calm").with_truth(None), "telling", clip("calm").truth[0])
    updates = audit_updates(run)
    assert len(updates) == FRAMES
    assert np.isnan(updates[3].background_in_positives)
    assert updates[3].margin_after > 0
    assert len(figures.update_timeline(run).data) == 1


def test_a_tracker_with_no_score_is_refused_by_name(clip):
    with pytest.raises(tracking.InputError, match="blind cannot score"):
        audit_updates(tracking.track(clip("calm"), "blind"))
