"""What to try for an episode: the tracker's own advice for its cause, or else each parameter that it declares."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

from tracking.analysis.drift.episode import Cause, Episode
from tracking.runs import Recipe, Run
from tracking.runs.recipe import shown
from tracking.trackers.parameters import Declaration, Parameters, Value

LEAD_IN = 6
"""Frames before the onset from which a remedy applies."""
LONGEST_LEAD = 120
"""A slow slide is joined at most this many frames before the loss."""
FROM_THE_START = 120
"""Up to this frame a search of all parameters starts the run afresh, since a model may be built on any of them."""
FROZEN_AFTER = 20
"""Frames after the loss for which a freeze lasts."""
FREEZE_HELPS = {Cause.OUTSCORED, Cause.HIDDEN, Cause.BAD_UPDATE, Cause.SLIDE, Cause.UNCLEAR}
FACTORS = (1 / 8, 1 / 2, 2, 4)
"""Multiples of a number that are tried when no advice names it."""


@dataclass(frozen=True)
class Remedy:
    title: str
    frame: int
    changes: tuple[tuple[str, Value], ...] = ()
    until: int | None = None

    def recipe(self, run: Run, seed: int | None = None) -> Recipe:
        return run.recipe.forked(self.frame, None, self.until, seed, **dict(self.changes))


def fork_frame(episode: Episode) -> int:
    """Where a remedy applies from: before the onset, and before whatever is to blame."""
    frame = max(episode.start - LEAD_IN, episode.loss - LONGEST_LEAD)
    return max(min(frame, *(each.frame - LEAD_IN for each in episode.findings)), 1)


def remedies_for(run: Run, episode: Episode, every: bool = False) -> list[Remedy]:
    """The advice for the episode's causes. If there is none, or for `every`, each parameter turned both ways."""
    if run.recipe.imported or episode.cause is Cause.BAD_START:
        return []
    frame = fork_frame(episode)
    searching = every or not _advised(run, episode, frame)
    if searching and frame <= FROM_THE_START:
        frame = 0
    parameters, remedies = run.parameters_at(frame), _advised(run, episode, frame)
    if searching:
        remedies += [
            Remedy(f"{declared.label} {shown(value)}", frame, ((name, value),))
            for name, declared in parameters.in_use().items()
            for value in _other_values(declared, getattr(parameters, name))
        ]
    if (
        frame
        and parameters.values().get("learning") is True
        and FREEZE_HELPS & {each.cause for each in episode.findings}
    ):
        until = episode.loss + FROZEN_AFTER
        remedies.insert(0, Remedy("Freeze learning meanwhile", frame, (("learning", False),), until))
    distinct = {(each.changes, each.until): each for each in reversed(remedies) if _can_apply(each, parameters)}
    return [*reversed(distinct.values())]


def relevant_parameters(run: Run, episode: Episode) -> list[str]:
    """The names of the parameters that the tracker's advice ties to the episode's causes."""
    remedies = [] if run.recipe.imported else _advised(run, episode, fork_frame(episode))
    return list(dict.fromkeys(name for remedy in remedies for name, _ in remedy.changes))


def _advised(run: Run, episode: Episode, frame: int) -> list[Remedy]:
    parameters, causes = run.parameters_at(frame), {each.cause for each in episode.findings}
    fitting = (each for each in run.recipe.entry.load().advice if not causes.isdisjoint(each.causes))
    remedies = (Remedy(each.title, frame, tuple(each.changes(parameters).items())) for each in fitting)
    return [remedy for remedy in remedies if _can_apply(remedy, parameters)]


def _can_apply(remedy: Remedy, parameters: Parameters) -> bool:
    """It changes something that is in use, and in the middle of a run nothing that the model is built on."""
    changes = dict(remedy.changes)
    if remedy.frame and any(parameters.declarations()[name].fixed for name in changes):
        return False
    return not parameters.changed(**changes).in_use().keys().isdisjoint(changes)


def _other_values(declared: Declaration, now: Value) -> Iterator[Value]:
    if isinstance(now, bool):
        yield not now
    elif isinstance(now, str):
        yield from (choice for choice in declared.choices if choice != now)
    else:
        # No multiple of zero differs from it, so the range gives the scale.
        bounds = [abs(bound) for bound in (declared.high, declared.low) if bound and math.isfinite(bound)]
        scale = now or max(bounds, default=8) / 8
        numbers = (min(max(float(f"{scale * factor:.3g}"), declared.low), declared.high) for factor in FACTORS)
        values = (round(number) if isinstance(declared.default, int) else float(number) for number in numbers)
        yield from (value for value in dict.fromkeys(values) if value != now)
