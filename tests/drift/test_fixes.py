from dataclasses import replace
from unittest.mock import patch

import numpy as np
import pytest
from scipy.stats import fisher_exact

import tracking
from tests.drift.toys import Scoring
from tracking import figures
from tracking.analysis.drift import Cause, FixSearch, Trial, find_fix
from tracking.analysis.drift.fixes import SEEDS
from tracking.analysis.drift.remedies import Remedy, remedies_for
from tracking.runs import run_recipe
from tracking.trackers import registry
from tracking.trackers.advice import Advice, Times
from tracking.trackers.builtin import BUILT_IN


def trial(held, seeds=SEEDS):
    return scored((0.8,) * held + (0.0,) * (seeds - held))


def scored(overlaps):
    return Trial(Remedy("A remedy", 1), tuple(range(len(overlaps))), tuple(overlaps))


def test_all_advice_names_causes_and_parameters_that_can_change_mid_run():
    for entry in BUILT_IN:
        for advice in entry.load().advice:
            assert set(advice.causes) <= set(Cause)
            assert not any(entry.parameters_type.declarations()[name].fixed for name in advice.settings)


class Advised(Scoring):
    advice = (Advice("Look further", ("never sampled",), {"reach": Times(20)}), Advice("No", ("size",), {"rate": 0}))


def test_advice_for_the_cause_comes_first_and_else_every_parameter_is_turned(clip):
    def titles(tracker, **options):
        run = tracking.track(clip("leap"), tracker)
        return [remedy.title for remedy in remedies_for(run, run.drifts()[0], **options)]

    registry.register("advised", Advised)
    turned = ["Reach 4", "Reach 8", "Rate 0.00625", "Rate 0.025", "Rate 0.1", "Rate 0.2", "Learning off"]
    turned += ["Lost below -0.125", "Lost below -0.5", "Mistaught 2", "Mistaught 6", "Mistaught 25", "Mistaught 50"]
    assert titles("scoring") == turned
    assert titles("advised") == ["Look further"]
    assert titles("advised", every=True) == ["Look further", *turned]


@pytest.mark.parametrize(("held", "control"), [(8, 0), (6, 1), (5, 0), (8, 5), (4, 2)])
def test_the_chance_is_fishers_times_the_remedies_and_rounds(held, control):
    search = FixSearch((0, 9), trial(control), (trial(held), trial(0, 3)))
    exact = fisher_exact([(held, SEEDS - held), (control, SEEDS - control)], alternative="greater").pvalue
    assert search.chance(search.trials[0]) == pytest.approx(min(4 * exact, 1))


@pytest.mark.parametrize("luck", [0.1, 0.3, 0.5, 0.7, 0.9])
def test_remedies_that_do_nothing_rarely_pass_as_a_cure(luck):
    random, cures = np.random.default_rng(0), 0

    def placebo(seeds):
        return Trial(Remedy("Placebo", 1), tuple(range(seeds)), tuple(1.0 * (random.random(seeds) < luck)))

    for _ in range(300):
        trials = sorted((placebo(3 * SEEDS) for _ in range(6)), key=lambda each: -sum(each.overlaps[:SEEDS]))
        others = (Trial(each.remedy, each.seeds[:SEEDS], each.overlaps[:SEEDS]) for each in trials[1:])
        cures += FixSearch((0, 9), placebo(3 * SEEDS), (trials[0], *others)).cure is not None
    assert cures < 0.05 * 300


@pytest.mark.parametrize(("again", "verdict"), [(16, "cure"), (7, "may be luck")])
def test_a_doubtful_lead_is_settled_by_new_seeds_alone(again, verdict):
    def in_two_rounds(first, second):
        return Trial(Remedy("A remedy", 1), tuple(range(24)), trial(first).overlaps + trial(second, 16).overlaps)

    search = FixSearch((0, 9), in_two_rounds(3, 6), (in_two_rounds(8, again), trial(0, 3)))
    assert search.verdict(search.trials[0]) == verdict


@pytest.mark.parametrize(
    ("held", "control", "words"),
    [(8, 0, "too large a gap"), (3, 0, "no proven cure"), (8, 6, "bad luck"), (1, 1, "No remedy held")],
)
def test_the_summary_says_what_the_counts_allow(held, control, words):
    assert words in FixSearch((0, 9), trial(control), (trial(held), trial(0, 3))).summary


@pytest.mark.parametrize(("gain", "verdict"), [(0.15, "helps"), (0.02, "no better"), (-0.1, "no better")])
def test_a_remedy_that_never_holds_the_target_is_judged_by_its_paired_gain(gain, verdict):
    control = np.linspace(0.1, 0.2, SEEDS)
    search = FixSearch((0, 9), scored(control), (scored(control + gain + 0.01 * np.sin(range(SEEDS))),))
    assert search.verdict(search.trials[0]) == verdict
    assert search.cure is None


def test_a_cure_on_shaken_footage_must_hold_on_the_clip_itself():
    search = FixSearch((0, 9), replace(trial(0), unshaken=0.0), (replace(trial(8), unshaken=0.0),))
    assert search.verdict(search.trials[0]) == "may be luck"


@pytest.mark.parametrize(("tracker", "shaken"), [("blind", True), ("telling", False)])
def test_a_wider_search_cures_a_leap_and_its_fork_is_the_one_that_was_scored(clip, tracker, shaken):
    run = tracking.track(clip("leap").trim(10, 36), tracker, seed=2)
    search = find_fix(run, run.drifts()[0])
    cure = search.cure
    assert (search.shaken, search.control.held, cure.held) == (shaken, 0, SEEDS)
    assert dict(cure.remedy.changes)["reach"] > 2
    assert run.recipe.seed not in search.control.seeds
    first, last = np.subtract(search.judged, 10)
    fork = run_recipe(cure.remedy.recipe(run, None if shaken else cure.seeds[0]))
    assert fork.overlaps[first : last + 1].mean() == pytest.approx(cure.unshaken if shaken else cure.overlaps[0])
    np.testing.assert_array_equal(fork.boxes[: cure.remedy.frame], run.boxes[: cure.remedy.frame])
    assert figures.fix_figure(search).layout.yaxis.ticktext[-1] == "No change"


def test_a_late_episode_is_searched_from_just_before_it_without_what_the_model_is_built_on(clip):
    run = tracking.track(clip("leap"), "blind")
    episode = run.drifts()[0]
    with patch("tracking.analysis.drift.remedies.FROM_THE_START", 5):
        remedies = remedies_for(run, episode)
    assert {remedy.frame for remedy in remedies} == {episode.start - 6}
    assert {name for remedy in remedies for name, _ in remedy.changes} == {"reach", "rate", "learning"}


def test_a_value_on_which_the_tracker_fails_is_no_remedy(clip):
    class Brittle(Scoring):
        def advance(self, frame, random):
            assert self.parameters.reach == 2
            return super().advance(frame, random)

    registry.register("brittle", Brittle)
    run = tracking.track(clip("leap").trim(14, 28), "brittle")
    assert find_fix(run, run.drifts()[0], seeds=2).cure is None


def test_a_fix_is_refused_without_ground_truth(clip):
    run = tracking.track(clip("dimming").with_truth(None), "blind", clip("dimming").truth[0], lost_below=-0.1)
    with pytest.raises(tracking.InputError, match="without ground truth"):
        find_fix(run, run.drifts()[0])
