"""Tries an episode's remedies as forks, over several seeds, against a control that changes nothing but the seed.

The run's own seed is left out. It was picked for having failed, so it would make any change look good.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from itertools import product

import numpy as np

from tracking.analysis.drift.bench import Bench, judged_frames
from tracking.analysis.drift.episode import Cause, Episode
from tracking.analysis.drift.remedies import Remedy, remedies_for
from tracking.analysis.drift.spans import BACK
from tracking.analysis.drift.stored import analysis_key
from tracking.errors import InputError
from tracking.runs import Run, cache
from tracking.runs.record import Vector

SEEDS = 8
RUN_OFF = 2
"""A leader that may be lucky meets the control again, on this many times as many new seeds."""
GIVE_UP_AFTER = 3
"""A remedy that neither holds nor gains on this many seeds at the outset is not tried further."""
LEAST_GAIN = 0.05
"""The smallest rise of the overlap that is worth a user's notice."""
FALSE_CURES = 0.05
"""How often a search among remedies that do nothing may still name a cure, and as often one that helps."""
VERDICTS = ("cure", "helps", "may be luck", "no better")


@dataclass(frozen=True)
class Trial:
    """One remedy's forks."""

    remedy: Remedy
    seeds: tuple[int, ...] = ()
    overlaps: tuple[float, ...] = ()
    """For each seed, the mean overlap on the judged frames."""
    unshaken: float | None = None
    """The same on the clip as it is, if the seeds shake the footage."""

    @property
    def held(self) -> int:
        """The number of seeds on which the fork kept or regained the target."""
        return sum(each >= BACK for each in self.overlaps)

    @property
    def mean(self) -> float:
        return float(np.mean(self.overlaps)) if self.overlaps else 0.0

    @property
    def typical_seed(self) -> int | None:
        """The seed with the median result, so that what is shown is not the luckiest draw. None if seeds do nothing."""
        return self.seeds[np.argsort(self.overlaps)[(len(self.seeds) - 1) // 2]] if self.unshaken is None else None


@dataclass(frozen=True)
class FixSearch:
    judged: tuple[int, int]
    """The first and last frame on which the forks are scored, as the source clip numbers them."""
    control: Trial
    trials: tuple[Trial, ...]
    """The best first."""
    seeds: int = SEEDS
    """The seeds of the first round. Any further ones are a run-off between the leader and the control."""

    @property
    def shaken(self) -> bool:
        """Whether the tracker draws no random numbers, so that each seed shakes the footage instead."""
        return self.control.unshaken is not None

    def gain(self, trial: Trial) -> float:
        """How much higher the overlap is than the control's on the same seeds."""
        pairs = list(zip(trial.overlaps, self.control.overlaps, strict=False))
        return float(np.mean([own - other for own, other in pairs])) if pairs else 0.0

    def chance(self, trial: Trial) -> float:
        """How likely it is by luck to hold the target this much more often than the control."""
        return self._corrected(_fisher, trial)

    def verdict(self, trial: Trial) -> str:
        """One of `VERDICTS`. What is shown to work on shaken footage must work on the clip itself too."""
        gain, unshaken = self.gain(trial), trial.unshaken
        if self.chance(trial) <= FALSE_CURES and (unshaken is None or unshaken >= BACK):
            return "cure"
        real = unshaken is None or unshaken >= (self.control.unshaken or 0) + LEAST_GAIN
        if gain >= LEAST_GAIN and real and self._corrected(_paired, trial) <= FALSE_CURES:
            return "helps"
        ahead = trial.held * len(self.control.seeds) > self.control.held * len(trial.seeds)
        return "may be luck" if gain >= LEAST_GAIN or (ahead and gain > 0) else "no better"

    def ranked(self) -> "FixSearch":
        order = sorted(self.trials, key=lambda trial: (VERDICTS.index(self.verdict(trial)), -self.gain(trial)))
        return replace(self, trials=tuple(order))

    @property
    def cure(self) -> Trial | None:
        return next((trial for trial in self.trials if self.verdict(trial) == "cure"), None)

    @property
    def summary(self) -> str:
        best, control = self.cure or self.trials[0], self.control
        name, verdict, tries = f"“{best.remedy.title}”", self.verdict(best), "takes" if self.shaken else "seeds"
        counts = f"held the target on {best.held} of {len(best.seeds)} {tries}"
        counts += f", and the unchanged tracker on {control.held} of {len(control.seeds)}"
        rise = f"raised the overlap from {best.mean - self.gain(best):.2f} to {best.mean:.2f}"
        if verdict == "cure":
            return f"{name} {counts}. That is too large a gap for luck."
        if verdict == "helps":
            return f"{name} {rise}, which is more than luck. It is no proven cure: it {counts}."
        if 2 * control.held >= len(control.seeds):
            return (
                f"The loss was largely bad luck: on other {tries}, with no change, the tracker held the target "
                f"{control.held} times in {len(control.seeds)}. No remedy can be told from that."
            )
        if verdict == "may be luck":
            return f"{name} {rise}. It {counts}. Luck could explain that, so it is no proven cure."
        return "No remedy held the target more often than the unchanged tracker, or overlapped it better."

    def _corrected(self, test: Callable[[Vector, Vector], float], trial: Trial) -> float:
        """A test's chance, allowing for every remedy tried and for both rounds (Bonferroni)."""
        first, rest = (
            test(np.array(trial.overlaps[seeds]), np.array(self.control.overlaps[seeds]))
            for seeds in (slice(self.seeds), slice(self.seeds, None))
        )
        return min(2 * min(len(self.trials) * first, rest), 1.0)


def _fisher(own: Vector, other: Vector) -> float:
    """Fisher's exact test of how often the target was held, one-sided."""
    from scipy.stats import hypergeom

    wins, held = (own >= BACK).sum(), (np.r_[own, other] >= BACK).sum()
    return float(hypergeom.sf(wins - 1, len(own) + len(other), held, len(own))) if wins else 1.0


def _paired(own: Vector, other: Vector) -> float:
    """The sign test of the overlaps, seed by seed, one-sided."""
    from scipy.stats import binom

    gains = own[: len(other)] - other[: len(own)]
    return float(binom.sf((gains > 0).sum() - 1, (gains != 0).sum(), 0.5))


def obstacle(run: Run, episode: Episode) -> str:
    """Why no fix can be searched for, or nothing if one can."""
    title = run.recipe.entry.title
    if episode.suspected:
        return "A fix cannot be judged without ground truth. Say where the target is after the episode first."
    if episode.cause is Cause.BAD_START:
        return "No parameter can mend a box that starts off the target. Draw the box again."
    if run.recipe.imported:
        return "An imported result has no tracker behind it to change."
    if not remedies_for(run, episode):
        return f"{title} declares no parameter that can change in the middle of a run."
    if not run.recipe.entry.inspectable:
        return f"{title} cannot be resumed in the middle of a run, which the search needs."
    if not len(judged_frames(run, episode)):
        return "The target is out of sight throughout the episode, so there is nothing to judge a fix on."
    return ""


def find_fix(
    run: Run,
    episode: Episode,
    seeds: int = SEEDS,
    progress: Callable[[int, int, FixSearch], object] | None = None,
    every: bool = False,
) -> FixSearch:
    """Rank the remedies for an episode, with `every` parameter among them if asked.

    `progress` is also given the results so far.
    """
    if reason := obstacle(run, episode):
        raise InputError(reason)
    if seeds < 1:
        raise InputError(f"A fix must be tried on at least one seed, not {seeds}.")

    def search() -> FixSearch:
        remedies = remedies_for(run, episode, every)
        bench = Bench(run, episode, remedies[0].frame)
        fresh, (first, last) = bench.fresh_seeds(seeds * (1 + RUN_OFF)), run.sequence.start + bench.judged[[0, -1]]
        trials = [Trial(remedy) for remedy in (bench.control, *remedies)]

        def standing() -> FixSearch:
            return FixSearch((int(first), int(last)), trials[0], tuple(trials[1:]), seeds)

        def play(round_seeds: list[int], contestants: int) -> None:
            for done, (seed, place) in enumerate(product(round_seeds, range(contestants))):
                if progress:
                    progress(done, len(round_seeds) * contestants, standing())
                trial = trials[place]
                if bench.deterministic and trial.unshaken is None:
                    trial = replace(trial, unshaken=bench.score(trial.remedy, None))
                if not place or trial.held or len(trial.seeds) < GIVE_UP_AFTER or standing().gain(trial) >= LEAST_GAIN:
                    overlaps = (*trial.overlaps, bench.score(trial.remedy, seed))
                    trials[place] = replace(trial, seeds=(*trial.seeds, seed), overlaps=overlaps)

        play(fresh[:seeds], len(trials))
        trials[1:] = standing().ranked().trials
        verdict = standing().verdict(trials[1])
        if verdict == "may be luck" or (verdict == "helps" and trials[1].held > trials[0].held):
            play(fresh[seeds:], 2)
        return standing().ranked()

    return cache.value("fix-searches", search_key(run, episode, seeds, every), search, run.sequence)


def search_key(run: Run, episode: Episode, seeds: int = SEEDS, every: bool = False) -> tuple[str, int, int, bool]:
    return analysis_key(run), episode.start, seeds, every
