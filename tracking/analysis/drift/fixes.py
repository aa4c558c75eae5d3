"""Tries an episode's remedies as forks, over several seeds, against a control that changes nothing but the seed.

The run's own seed is left out. It was picked for having failed, so it would make any change look good.
"""

import math
import pickle
from collections.abc import Callable, Iterable
from dataclasses import dataclass, fields, replace
from itertools import count, islice, product

import numpy as np

from tracking.analysis.drift.episode import Cause, Episode
from tracking.analysis.drift.remedies import Remedy, fork_frame, remedies_for
from tracking.analysis.drift.spans import BACK, true_boxes
from tracking.analysis.drift.stored import analysis_key
from tracking.analysis.metrics import visible
from tracking.errors import InputError
from tracking.geometry import Frame, overlap
from tracking.runs import Recipe, Run, cache
from tracking.runs.engine import Engine
from tracking.sequences.base import Reader

SEEDS = 8
RUN_OFF = 2
"""A leader that may be lucky meets the control again, on this many times as many new seeds."""
GIVE_UP_AFTER = 3
"""A remedy that fails on this many seeds at the outset is not tried further."""
JUDGED_FRAMES = 50
FALSE_CURES = 0.05
"""How often a search among remedies that do nothing may still name a cure."""
BUFFER_BYTES = 200e6


@dataclass(frozen=True)
class Trial:
    """One remedy's forks."""

    remedy: Remedy
    seeds: tuple[int, ...] = ()
    overlaps: tuple[float, ...] = ()
    """For each seed, the mean overlap on the judged frames."""

    @property
    def held(self) -> int:
        """The number of seeds on which the fork kept or regained the target."""
        return sum(each >= BACK for each in self.overlaps)

    @property
    def mean(self) -> float:
        return float(np.mean(self.overlaps)) if self.overlaps else 0.0

    @property
    def typical_seed(self) -> int:
        """The seed with the median result, so that what is shown is not the luckiest draw."""
        return self.seeds[np.argsort(self.overlaps)[(len(self.seeds) - 1) // 2]]


@dataclass(frozen=True)
class FixSearch:
    judged: tuple[int, int]
    """The first and last frame on which the forks are scored."""
    control: Trial
    trials: tuple[Trial, ...]
    """The best first."""
    seeds: int = SEEDS
    """The seeds of the first round. Any further ones are a run-off between the leader and the control."""

    def chance(self, trial: Trial) -> float:
        """How likely a lead this large is by luck, allowing for every remedy tried and for both rounds (Bonferroni)."""
        first, rest = slice(self.seeds), slice(self.seeds, None)
        chances = len(self.trials) * _fisher(trial, self.control, first), _fisher(trial, self.control, rest)
        return min(2 * min(chances), 1.0)

    def verdict(self, trial: Trial) -> str:
        """One of "cure", "may be luck" and "no better" (than the control)."""
        if self.chance(trial) <= FALSE_CURES:
            return "cure"
        ahead = trial.held * len(self.control.seeds) > self.control.held * len(trial.seeds)
        return "may be luck" if ahead else "no better"

    @property
    def cure(self) -> Trial | None:
        return next((trial for trial in self.trials if self.verdict(trial) == "cure"), None)

    @property
    def summary(self) -> str:
        best, control = self.cure or self.trials[0], self.control
        counts = f"held the target on {best.held} of {len(best.seeds)} seeds"
        counts += f", and the unchanged tracker on {control.held} of {len(control.seeds)}"
        if self.cure:
            return f"“{best.remedy.title}” {counts}. That is too large a gap for luck."
        if 2 * control.held >= len(control.seeds):
            return (
                f"The loss was largely bad luck: with other seeds and no change, the tracker held the target "
                f"{control.held} times in {len(control.seeds)}. No remedy can be told from that."
            )
        if self.verdict(best) == "may be luck":
            return f"“{best.remedy.title}” {counts}. Luck could explain that, so it is no proven cure."
        return "No remedy held the target more often than the unchanged tracker."


def _fisher(trial: Trial, control: Trial, seeds: slice) -> float:
    """Fisher's exact test, one-sided, on some of the seeds."""
    own, other = (np.array(each.overlaps[seeds]) >= BACK for each in (trial, control))
    held, tried = int(own.sum() + other.sum()), len(own) + len(other)
    ways = sum(
        math.comb(held, wins) * math.comb(tried - held, len(own) - wins) for wins in range(own.sum(), len(own) + 1)
    )
    return ways / math.comb(tried, len(own))


def obstacle(run: Run, episode: Episode) -> str:
    """Why no fix can be searched for, or nothing if one can."""
    if episode.suspected:
        return "A fix cannot be judged without ground truth. Draw a few boxes before and after the episode first."
    if episode.cause is Cause.BAD_START:
        return "No parameter can mend a box that starts off the target. Draw the box again."
    if not remedies_for(run, episode):
        return f"{run.recipe.entry.title} has no parameter that bears on this cause."
    if not run.recipe.entry.inspectable:
        return f"{run.recipe.entry.title} cannot be resumed in the middle of a run, which the search needs."
    if not visible(true_boxes(run)[episode.loss :]).any():
        return "The target never comes back, so there is nothing to judge a fix on."
    return ""


def find_fix(
    run: Run, episode: Episode, seeds: int = SEEDS, progress: Callable[[int, int, FixSearch], object] | None = None
) -> FixSearch:
    """Rank the remedies for an episode's cause. `progress` is also given the results so far."""
    if reason := obstacle(run, episode):
        raise InputError(reason)
    if seeds < 1:
        raise InputError(f"A fix must be tried on at least one seed, not {seeds}.")

    def search() -> FixSearch:
        bench = Bench(run, episode)
        first_round, run_off = np.split(bench.fresh_seeds(seeds * (1 + RUN_OFF)), [seeds])
        trials = [Trial(Remedy("No change", bench.frame)), *map(Trial, remedies_for(run, episode))]

        def standing() -> FixSearch:
            return FixSearch((int(bench.judged[0]), int(bench.judged[-1])), trials[0], tuple(trials[1:]), seeds)

        def play(round_seeds: list[int], contestants: int) -> None:
            for done, (seed, place) in enumerate(product(round_seeds, range(contestants))):
                if progress:
                    progress(done, len(round_seeds) * contestants, standing())
                trial = trials[place]
                if not place or trial.held or len(trial.seeds) < GIVE_UP_AFTER:
                    trials[place] = bench.extended(trial, [seed])

        play(first_round.tolist(), len(trials))
        trials[1:] = sorted(trials[1:], key=lambda trial: (-trial.held, -trial.mean))
        if standing().verdict(trials[1]) == "may be luck":
            play(run_off.tolist(), 2)
        return standing()

    return cache.value("fix-searches", search_key(run, episode, seeds), search)


def search_key(run: Run, episode: Episode, seeds: int = SEEDS) -> tuple[str, int, int]:
    return analysis_key(run), episode.start, seeds


class Bench:
    """Runs forks over the frames around one episode, and no further."""

    def __init__(self, run: Run, episode: Episode) -> None:
        self.run, self.frame = run, fork_frame(episode)
        during = episode.loss + np.flatnonzero(visible(true_boxes(run)[episode.loss : episode.end + 1]))
        self.judged = during[:JUDGED_FRAMES][min(len(during), JUDGED_FRAMES) // 2 :]
        """The later half of the episode's first frames, which gives a fork time to find the target again."""
        self._checkpoint = pickle.dumps(run.tracker_at(self.frame - 1))
        self._sequence = run.sequence.changed(reader=_Buffered(run.sequence.reader))

    def fresh_seeds(self, number: int) -> list[int]:
        own = self.run.recipe.seed_at(self.frame)
        return list(islice((seed for seed in count(1) if seed != own), number))

    def extended(self, trial: Trial, seeds: Iterable[int]) -> Trial:
        seeds = tuple(seeds)
        overlaps = tuple(self.score(trial.remedy.recipe(self.run, seed)) for seed in seeds)
        return replace(trial, seeds=trial.seeds + seeds, overlaps=trial.overlaps + overlaps)

    def score(self, fork: Recipe) -> float:
        engine = Engine(fork, self._sequence)
        steps = engine.steps(self.frame, int(self.judged[-1]) + 1, pickle.loads(self._checkpoint), save=False)
        boxes = {stepped.internals.index: stepped.internals.box for stepped in steps}
        return float(overlap([boxes[frame] for frame in self.judged], true_boxes(self.run)[self.judged]).mean())


class _Buffered(Reader):
    """Keeps the first frames that are read, since every fork reads the same ones."""

    def __init__(self, reader: Reader) -> None:
        super().__init__(**{field.name: getattr(reader, field.name) for field in fields(Reader)})
        self._reader, self._frames = reader, dict[int, Frame]()

    def read(self, index: int) -> Frame:
        if (frame := self._frames.get(index)) is None:
            frame = self._reader.read(index)
            if len(self._frames) * frame.nbytes < BUFFER_BYTES:
                self._frames[index] = frame
        return frame
