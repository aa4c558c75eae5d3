import numpy as np
import pytest

import tracking
from benchmarks.drift_cases import MISTAUGHT_FRAME
from tracking import figures
from tracking.analysis.drift import audit_updates
from tracking.analysis.drift.audit import Learned, update_frames

CALM = "scene:frames=24,resolution=180"


def test_shares_are_of_each_examples_own_area():
    truth = np.array([(0, 0, 10, 10), [np.nan] * 4, [np.nan] * 4])
    poses = np.array([(5, 5, 4, 4, 0), (10, 5, 10, 10, 0), (5, 5, 20, 20, 0), (5, 5, 4, 4, 0), (5, 5, 4, 4, 0)], float)
    learned = Learned(np.array([0, 0, 0, 1, 2]), poses, np.ones(5, bool))
    shares = learned.target_shares(truth, absent=np.array([False, True, False]))
    np.testing.assert_array_equal(shares, [1, 0.5, 0.25, 0, np.nan])


def test_an_mkb_update_holds_its_whole_queue():
    run = tracking.track(CALM, "mkb", preset="paper", update_interval=5)
    updates = audit_updates(run)
    assert [update.frame for update in updates] == [0, *update_frames(run)] == [0, 5, 10, 15, 20]
    learned = updates[2].learned
    assert learned.frames[learned.positive].tolist() == [6, 7, 8, 9, 10]
    np.testing.assert_allclose(learned.boxes[learned.positive], run.boxes[6:11])
    assert updates[2].background_in_positives < 0.25
    assert updates[2].target_in_negatives < 0.25


@pytest.mark.parametrize("tracker", ["mkb", "wmil"])
def test_a_skipped_update_is_missing_from_the_audit(tracker):
    run = tracking.track(CALM, tracker, preset="paper")
    assert 10 in [update.frame for update in audit_updates(run)]
    assert 10 not in [update.frame for update in audit_updates(run.fork(10, until=11, learning=False))]


@pytest.mark.parametrize("tracker", ["mkb", "wmil"])
def test_the_mistaught_update_stands_out(failing, tracker):
    run, _ = failing("bad update", tracker)
    worst = max(audit_updates(run), key=lambda each: each.background_in_positives * (each.frame <= MISTAUGHT_FRAME))
    assert worst.frame == MISTAUGHT_FRAME
    assert worst.background_in_positives > 0.6
    assert worst.margin_after < worst.margin_before
    assert len(figures.update_examples(run, worst).layout.images) > 2
    assert list(figures.update_timeline(run).data[0].x) == [update.frame for update in audit_updates(run)]


def test_an_update_made_while_the_target_is_hidden_is_tested_on_an_earlier_frame(failing):
    run, _ = failing("hidden", "mkb")
    blind = [each for each in audit_updates(run) if np.isnan(run.overlaps[each.frame : each.frame + 2]).all()]
    assert blind
    for update in blind:
        assert update.tested_on < update.frame
        assert run.overlaps[update.tested_on] >= 0.5
        assert np.isfinite(update.margin_change)


def test_without_truth_the_audit_has_margins_but_no_shares():
    sequence = tracking.open_sequence(CALM)
    run = tracking.track(sequence.with_truth(None), "wmil", sequence.truth[0])
    update = audit_updates(run)[3]
    assert np.isnan(update.background_in_positives)
    assert update.margin_after > 0
    assert len(figures.update_timeline(run).data) == 1
    assert figures.update_examples(run, update).layout.images


def test_a_baseline_is_refused_by_name():
    with pytest.raises(tracking.InputError, match="PF does not show"):
        audit_updates(tracking.track(CALM, "pf"))
