from itertools import product

import numpy as np
import pytest
from scipy.stats import fisher_exact

import tracking
from tracking import figures
from tracking.analysis.drift import Cause, FixSearch, Trial, find_fix
from tracking.analysis.drift.fixes import SEEDS
from tracking.analysis.drift.remedies import ADVICE, FOR_CAUSE, Remedy, remedies_for
from tracking.runs import run_recipe
from tracking.trackers.registry import lookup

LEAP = "scene:jump=0.55,frames=40,resolution=180"
DECLARED = {name: lookup(name).parameters_type.declarations() for name in ("mkb", "wmil", "pf")}


def trial(held, seeds=SEEDS, title="A remedy"):
    return Trial(Remedy(title, 1), tuple(range(seeds)), (0.8,) * held + (0.0,) * (seeds - held))


@pytest.mark.parametrize("title", ADVICE)
def test_every_parameter_that_a_remedy_names_exists_and_can_change_mid_run(title):
    owners = [declared for declared in DECLARED.values() if ADVICE[title].keys() <= declared.keys()]
    assert owners, f"No tracker has all of {list(ADVICE[title])}."
    assert not any(declared[name].fixed for declared in owners for name in ADVICE[title])


def test_all_advice_belongs_to_a_cause():
    assert FOR_CAUSE.keys() == set(Cause)
    assert {title for titles in FOR_CAUSE.values() for title in titles} == ADVICE.keys()


@pytest.mark.parametrize(("tracker", "preset"), list(product(["mkb", "wmil"], ["paper", "tuned"])))
def test_each_cause_has_remedies_that_make_valid_forks(tracker, preset):
    run = tracking.track(LEAP, tracker, preset=preset).fork(20, box=(5, 5, 20, 20))
    episode = run.drifts()[0]
    for cause in set(Cause) - {Cause.BAD_START}:
        remedies = remedies_for(run, type(episode)(**vars(episode) | {"cause": cause}))
        assert len(remedies) >= 2
        for remedy in remedies:
            assert remedy.recipe(run).parameters_at(remedy.frame) != run.parameters_at(remedy.frame)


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


def test_a_wider_search_cures_a_leap_and_its_fork_is_the_one_that_was_scored(tmp_path, monkeypatch):
    monkeypatch.setenv("TRACKLENS_HOME", str(tmp_path))  # A cached search would report no progress.
    run = tracking.track(LEAP, "mkb", preset="paper", seed=2)
    episode, reports = run.drifts()[0], []
    search = find_fix(run, episode, progress=lambda done, total, so_far: reports.append((done, total)))
    assert search.control.held <= 1
    assert {"reach", "recovery"} & dict(search.cure.remedy.changes).keys()
    assert len(search.control.seeds) == len(search.cure.seeds) == SEEDS
    assert run.recipe.seed not in search.control.seeds
    assert [done for done, _ in reports] == list(range(reports[0][1]))
    first, last = search.judged
    fork = run_recipe(search.cure.remedy.recipe(run, search.cure.seeds[0]))
    assert fork.overlaps[first : last + 1].mean() == pytest.approx(search.cure.overlaps[0])
    np.testing.assert_array_equal(fork.boxes[: search.cure.remedy.frame], run.boxes[: search.cure.remedy.frame])
    assert figures.fix_figure(search).layout.yaxis.ticktext[-1] == "No change"


def test_a_fix_is_refused_without_ground_truth():
    sequence = tracking.open_sequence(LEAP)
    run = tracking.track(sequence.with_truth(None), "mkb", sequence.truth[0], preset="paper")
    with pytest.raises(tracking.InputError, match="without ground truth"):
        find_fix(run, run.drifts()[0])
