"""Episodes from overlaps and from signals. The runs are written out as text, so no tracker is involved."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import tracking
from tracking.analysis.drift import Cause, find_spans
from tracking.runs import Run, import_result
from tracking.trackers.protocol import Status

TARGET = (40.0, 30.0, 20.0, 20.0)
OVERLAPS = {"#": 1.0, "+": 0.6, "-": 0.35, "_": 0.2, " ": 0.0}
"""One character a frame. A dot is a frame on which the target is absent, and a question mark an unlabelled one."""


def written(text):
    sequence = tracking.open_sequence(f"scene:frames={len(text)},resolution=90")
    overlaps = np.array([OVERLAPS.get(char, 0.0) for char in text])
    truth, boxes = np.tile(TARGET, (2, len(text), 1))
    boxes[:, 0] += TARGET[2] * (1 - overlaps) / (1 + overlaps)
    truth[np.array(list(text)) == "."] = np.nan
    return import_result(sequence.with_truth(truth, [char != "?" for char in text]), boxes)


def with_confidences(run, confidences, sequence):
    return Run(run.recipe, sequence, replace(run.record, confidences=np.array(confidences, float)))


def given_up(run, first, stop=None):
    statuses = [Status.TRACKING] * len(run)
    statuses[first:stop] = [Status.LOST] * len(statuses[first:stop])
    return Run(run.recipe, run.sequence, replace(run.record, statuses=tuple(statuses)))


def found(run):
    return [(span.start, span.loss, span.end, span.recovery) for span in find_spans(run)]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("####################", []),
        ("########    ########", []),
        ("########......######", []),
        ("##########??????????", []),
        ("##########..........", [(10, 10, 19, None)]),
        ("#" * 10 + "." * 60 + "#" * 10, [(10, 10, 69, 70)]),
        ("#?????????#????????? ?????????#?????????", [(15, 20, 29, 30)]),
        ("######## ?#########", []),
        ("##########          ", [(10, 10, 19, None)]),
        ("#######++-_         ", [(7, 10, 19, None)]),
        ("#####     ##########", [(5, 5, 9, 10)]),
        ("#####     ###       ", [(5, 5, 19, None)]),
        ("#####     #####     ", [(5, 5, 9, 10), (15, 15, 19, None)]),
        ("#######.....        ", [(7, 12, 19, None)]),
        ("#######.....##      ", [(7, 14, 19, None)]),
        ("                    ", [(0, 0, 19, None)]),
        ("##" + "-" * 28 + " " * 10, [(30, 30, 39, None)]),
        ("#" * 5 + "-" * 25 + "_" * 10, [(5, 30, 39, None)]),
    ],
)
def test_onset_loss_and_recovery(text, expected):
    assert found(written(text)) == expected


@given(st.lists(st.tuples(st.sampled_from("#+-_ .?"), st.integers(1, 14)), min_size=2, max_size=9))
def test_every_long_loss_lies_in_one_of_a_row_of_episodes(parts):
    text = "".join(char * count for char, count in parts).ljust(130, "#")
    spans = find_spans(written(text))
    for first in (index for index in range(len(text)) if text[index : index + 10] == " " * 10):
        assert any(span.start <= first and first + 9 <= span.end for span in spans)
    edges = [frame for span in spans for frame in (span.start, span.loss, span.end)]
    assert edges == sorted(edges)


def test_claiming_a_target_that_is_gone_for_good_is_an_episode():
    run = written("##########..........")
    assert [(each.start, each.cause) for each in run.drifts()] == [(10, Cause.HIDDEN)]
    assert found(given_up(run, 10)) == []


def test_a_target_that_passes_under_a_frozen_box_is_not_recovered():
    run = written("#####     #####      ")
    assert len(found(run)) == 2
    assert found(given_up(run, 5)) == [(5, 5, 20, None)]


def test_the_onset_is_no_later_than_the_trackers_own_report_of_the_loss():
    run = written("#" * 50 + " " * 10)
    assert found(given_up(run, 15)) == [(15, 50, 59, None)]
    assert found(given_up(run, 15, 30)) == [(50, 50, 59, None)]


def test_without_truth_a_fall_in_confidence_is_only_suspected():
    run = written("#" * 20)
    run = with_confidences(run, [1] * 6 + [0.55, 0.2, 0.1, 0.2] + [0.9] * 10, run.sequence.with_truth(None))
    (episode,) = run.drifts()
    assert (episode.start, episode.loss, episode.end, episode.recovery) == (6, 7, 9, 10)
    assert episode.suspected
    assert episode.cause is Cause.UNCLEAR
    assert "0.10" in episode.explanation


def test_signals_count_only_where_the_truth_is_unfinished():
    run = written("#" * 15 + "?" * 15)
    dips = [1] * 3 + [0.1] * 3 + [1] * 14 + [0.1] * 3 + [1] * 7
    spans = find_spans(with_confidences(run, dips, run.sequence))
    assert [(span.start, span.suspected) for span in spans] == [(20, True)]


def test_editing_the_truth_changes_the_episodes():
    run = written("##########          ")
    assert len(run.drifts()) == 1
    assert Run(run.recipe, run.sequence.with_truth(run.boxes), run.record).drifts() == []
