"""What to try for each cause, and so which parameters bear on it."""

from dataclasses import dataclass

from tracking.analysis.drift.episode import Cause, Episode
from tracking.runs import Recipe, Run
from tracking.trackers.parameters import Declaration, Parameters, Value

LEAD_IN = 6
"""Frames before the onset from which a remedy applies."""
LONGEST_LEAD = 120
"""A slow slide is joined at most this many frames before the loss."""
FROZEN_AFTER = 20
"""Frames after the loss for which a freeze lasts."""


@dataclass(frozen=True)
class Times:
    """A multiple of the present value. Where that is 0, the tuned preset's value."""

    factor: float


class Tuned:
    """The tuned preset's value."""


Setting = Value | Times | type[Tuned]

ADVICE: dict[str, dict[str, Setting]] = {
    "Search twice as far": {"reach": Times(2), "particles": Times(2)},
    "Search as far as possible": {"reach": Times(30), "particles": Times(5), "even_spread": True},
    "Move the particles further": {"motion": Times(4), "particles": Times(4)},
    "Follow the optical flow": {"flow_below": Times(1.5)},
    "Search the whole picture when lost": {"recovery": True, "roam_after": 1},
    "Search ahead of the motion": {"momentum": Times(2)},
    "Hold and look around when lost": {"recovery": True, "pause_below": Tuned, "recovery_reach": Times(1.6)},
    "Test for drift by the usual score": {"recovery": True, "relative_drift_test": True, "recovery_reach": Tuned},
    "Give up sooner, and look around": {"recovery": True, "lost_below": Times(1.4), "pause_below": Times(1.4)},
    "Give up later": {"lost_below": Times(0.5), "pause_below": Times(0.5)},
    "Accept a weaker match": {"found_above": Times(0.7), "lost_below": Times(0.75)},
    "Allow longer jumps": {"relative_drift_test": False, "drift_jump": Times(3)},
    "Never hold the box": {"recovery": False},
    "Resist jumps": {"motion_prior": Times(2.5), "momentum": Times(2)},
    "Search less far": {"reach": Times(0.5)},
    "Learn from the nearest rivals": {"hard_negatives": Times(2)},
    "Take negatives from further out": {"relative_radii": True, "hard_negatives": Tuned},
    "Use more weak classifiers": {"selected": Times(3), "softness": Tuned},
    "Learn only from sure frames": {"pause_below": Times(1.5)},
    "Mask out the background": {"gradient_mask": 1.0},
    "Remember the first frame": {"anchor": Times(3), "retention": Tuned},
    "Retrain less often": {"update_interval": Times(4), "penalty": Times(0.5)},
    "Retrain on every frame": {"update_interval": 1, "forgetting": Times(3)},
    "Adapt faster": {"retention": Times(0.85)},
    "Let the size change faster": {"scale_step": Times(2)},
    "Let the size change slower": {"scale_step": Times(0.3), "aspect_step": 0.0},
    "Let the shape change": {"scale_step": Times(1), "aspect_step": Times(2)},
    "Choose the size in its own pass": {"refined_peaks": Tuned, "scale_step": Tuned, "wrong_scale": Tuned},
    "Judge the size by a template": {"refined_peaks": Tuned, "scale_step": Tuned, "template_shape": True},
    "Vary the particles' size more": {"scale_noise": Times(5)},
}
"""A tracker is offered the advice for which it has every parameter."""

_LOOK_AROUND = ("Hold and look around when lost", "Test for drift by the usual score")
_DISCERN = ("Learn from the nearest rivals", "Take negatives from further out", "Mask out the background")
FOR_CAUSE: dict[Cause, tuple[str, ...]] = {
    Cause.UNSAMPLED: (
        *("Search twice as far", "Search as far as possible", "Move the particles further"),
        *("Follow the optical flow", "Search ahead of the motion", *_LOOK_AROUND),
    ),
    Cause.OUTSCORED: (
        *("Resist jumps", "Search less far", *_DISCERN, "Use more weak classifiers"),
        *("Retrain on every frame", "Give up sooner, and look around"),
    ),
    Cause.SIZE: (
        *("Let the size change faster", "Let the size change slower", "Let the shape change"),
        *("Choose the size in its own pass", "Judge the size by a template", "Vary the particles' size more"),
    ),
    Cause.HIDDEN: (
        *(*_LOOK_AROUND, "Give up sooner, and look around", "Accept a weaker match"),
        *("Search the whole picture when lost", "Search as far as possible", "Move the particles further"),
    ),
    Cause.BAD_UPDATE: ("Learn only from sure frames", "Remember the first frame", "Retrain less often", *_DISCERN),
    Cause.DISTRUSTED: (
        *("Give up later", "Accept a weaker match", "Never hold the box", "Retrain on every frame", "Adapt faster"),
        *("Test for drift by the usual score", "Allow longer jumps"),
    ),
    Cause.BAD_START: (),
    Cause.UNCLEAR: (
        *("Search twice as far", "Move the particles further", "Resist jumps", "Give up sooner, and look around"),
        *_DISCERN,
    ),
}
FREEZE_HELPS = (Cause.OUTSCORED, Cause.HIDDEN, Cause.BAD_UPDATE, Cause.UNCLEAR)


@dataclass(frozen=True)
class Remedy:
    title: str
    frame: int
    changes: tuple[tuple[str, Value], ...] = ()
    until: int | None = None

    def recipe(self, run: Run, seed: int | None = None) -> Recipe:
        return run.recipe.forked(self.frame, None, self.until, seed, **dict(self.changes))


def fork_frame(episode: Episode) -> int:
    """Where the remedies and their control all start: before the onset, and before any update that is to blame."""
    frame = max(episode.start - LEAD_IN, episode.loss - LONGEST_LEAD)
    update = episode.evidence.update
    return max(frame if update is None else min(frame, update - LEAD_IN), 1)


def remedies_for(run: Run, episode: Episode) -> list[Remedy]:
    """The remedies for the episode's cause that this tracker has the parameters for, and that change something."""
    frame = fork_frame(episode)
    parameters = run.parameters_at(frame)
    found: dict[tuple[tuple[str, Value], ...], Remedy] = {}
    if episode.cause in FREEZE_HELPS and parameters.values().get("learning"):
        until = episode.loss + FROZEN_AFTER
        freeze = Remedy("Freeze learning meanwhile", frame, (("learning", False),), until if until < len(run) else None)
        found[freeze.changes] = freeze
    for title in FOR_CAUSE[episode.cause]:
        if changes := _changes(ADVICE[title], parameters):
            found.setdefault(changes, Remedy(title, frame, changes))
    return list(found.values())


def relevant_parameters(run: Run, episode: Episode) -> list[str]:
    """The names of the parameters that bear on the episode's cause."""
    return list(dict.fromkeys(name for remedy in remedies_for(run, episode) for name, _ in remedy.changes))


def _changes(advice: dict[str, Setting], parameters: Parameters) -> tuple[tuple[str, Value], ...]:
    declarations, values = parameters.declarations(), parameters.values()
    if any(name not in declarations or declarations[name].fixed for name in advice):
        return ()
    wanted = {name: _value(setting, declarations[name], values[name]) for name, setting in advice.items()}
    return tuple((name, value) for name, value in wanted.items() if value != values[name])


def _value(setting: Setting, declaration: Declaration, now: Value) -> Value:
    if isinstance(setting, type) or (isinstance(setting, Times) and not now):
        return declaration.default
    if not isinstance(setting, Times):
        return setting
    value = min(max(float(f"{float(now) * setting.factor:.3g}"), declaration.low), declaration.high)
    return round(value) if isinstance(declaration.default, int) else value
