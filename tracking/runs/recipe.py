"""A recipe holds everything that decides a run's result."""

import hashlib
import json
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cache, cached_property
from importlib import metadata
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from tracking.errors import InputError
from tracking.geometry import Box, start_box
from tracking.runs import stored
from tracking.sequences import Sequence, SequenceRef
from tracking.trackers.entry import IMPORTED, Entry
from tracking.trackers.parameters import Parameters, Value
from tracking.trackers.registry import lookup

Changes = tuple[tuple[str, Value], ...]

FORMAT = 2
"""Of stored recipes. It holds every parameter's value, and the version that wrote it."""


@dataclass(frozen=True)
class Intervention:
    """What one fork does, from the update of `frame` on."""

    frame: int
    changes: Changes = ()
    box: Box | None = None
    """The tracker starts afresh from this box."""
    until: int | None = None
    """The first frame on which `changes` and `seed` no longer hold."""
    seed: int | None = None

    def __post_init__(self) -> None:
        object.__setattr__(self, "changes", tuple(sorted(dict(self.changes).items())))
        object.__setattr__(self, "box", self.box and Box(*map(float, self.box)))

    def holds(self, frame: int) -> bool:
        return self.frame <= frame and (self.until is None or frame < self.until)

    def described(self, start: int) -> str:
        """In words, for a sequence that begins on frame `start` of its source."""
        parts, first = [*(["new box"] if self.box else []), *_described(self.changes, self.seed)], start + self.frame
        if self.until is None:
            frames = f"from frame {first}"
        else:
            frames = f"on frame {first}" if self.until == self.frame + 1 else f"on {first}–{start + self.until - 1}"
        return f"{', '.join(parts) or 'no change'} {frames}"

    def to_json(self) -> dict[str, Any]:
        box = self.box and list(self.box)
        return {"frame": self.frame, "changes": dict(self.changes), "box": box, "until": self.until, "seed": self.seed}

    @classmethod
    def from_json(cls, data: Mapping[str, Any]) -> "Intervention":
        return cls(data["frame"], data.get("changes", ()), data.get("box"), data.get("until"), data.get("seed"))


@dataclass(frozen=True)
class Imported:
    """Another tracker's result. A frame on which it gave no box is None."""

    name: str
    boxes: tuple[Box | None, ...]


@dataclass(frozen=True)
class Recipe:
    sequence: SequenceRef
    box: Box
    tracker: str
    preset: str = "tuned"
    changes: Changes = ()
    """The parameters that differ from the preset."""
    seed: int = 0
    interventions: tuple[Intervention, ...] = ()
    """In the order in which the forks were made. Where two overlap, the later one wins."""
    imported: Imported | None = None
    version: str = field(default="", compare=False)
    """For one that was stored, the release that made it."""
    dropped: Mapping[str, Value] = field(default_factory=dict, compare=False)
    """Stored values that the tracker no longer takes, those that the user chose first."""

    @classmethod
    def of(
        cls,
        sequence: Sequence,
        tracker: str,
        box: Iterable[float] | None = None,
        preset: str = "tuned",
        seed: int = 0,
        parameters: Mapping[str, object] | None = None,
    ) -> "Recipe":
        """A checked recipe. The box defaults to the ground truth's first."""
        entry = lookup(tracker)
        if entry is IMPORTED:
            entry.load()
        if box is None:
            if sequence.truth is None:
                raise InputError(f"{sequence.name} has no ground truth to start from, so give a start box.")
            if np.isnan(sequence.truth[0]).any():
                raise InputError(
                    "The target is absent on the first frame. Give a start box, or start on a later frame."
                )
            box = sequence.truth[0]
        recipe = cls(
            sequence.ref,
            start_box(box, *sequence.size),
            entry.name,
            entry.preset_name(preset),
            seed=_whole(seed, "seed"),
        )
        return recipe.changed(**(parameters or {}))

    @classmethod
    def of_result(cls, sequence: Sequence, boxes: ArrayLike, name: str) -> "Recipe":
        """A recipe that stands for another tracker's boxes, one row for each frame."""
        rows = np.asarray(boxes, float)
        if rows.ndim != 2 or rows.shape[1] != 4:
            raise InputError(f"A result is rows of x, y, width and height, not an array of shape {rows.shape}.")
        if len(rows) != len(sequence):
            raise InputError(f"{name} has {len(rows)} rows, but {sequence.name} has {len(sequence)} frames.")
        kept = tuple(Box(*row.tolist()) if np.isfinite(row).all() and min(row[2:]) > 0 else None for row in rows)
        if not any(kept):
            raise InputError(f"{name} holds no box.")
        return cls(sequence.ref, next(filter(None, kept)), IMPORTED.name, imported=Imported(name, kept))

    def changed(self, /, **changes: object) -> "Recipe":
        """The same recipe with other parameters from the start."""
        preset = self.entry.parameters(self.preset).values()
        values = self.entry.parameters(self.preset, **{**dict(self.changes), **changes}).values()
        return replace(self, changes=tuple(sorted(item for item in values.items() if item[1] != preset[item[0]])))

    def restored(self, values: Mapping[str, Value]) -> "Recipe":
        """The same recipe with stored values. What the tracker no longer takes is dropped, also from forks."""
        parameters = self.entry.parameters(self.preset)
        kept, dropped = stored.sifted(parameters, values)
        forks = []
        for fork in self.interventions:
            changes, gone = stored.sifted(parameters, dict(fork.changes))
            forks.append(replace(fork, changes=tuple(changes.items())))
            dropped = gone | dropped | gone
        return replace(self, changes=(), interventions=tuple(forks), dropped=dropped).changed(**kept)

    def forked(
        self,
        frame: int,
        /,
        box: Iterable[float] | None = None,
        until: int | None = None,
        seed: int | None = None,
        **changes: object,
    ) -> "Recipe":
        """A recipe that shares the frames before `frame`. The changes hold from there, up to `until` if it is given."""
        if self.imported:
            self.entry.load()
        sequence = self.sequence.open()
        frame = checked_frame(frame, len(sequence))
        if until is not None and _whole(until, "end of the range") <= frame:
            raise InputError(
                f"The range must end after its first frame, {sequence.start + frame}, not at {sequence.start + until}."
            )
        before = self.parameters_at(frame)
        after, declarations = before.changed(**changes), before.declarations()
        for name in changes:
            from_the_start = frame == 0 and until is None
            if declarations[name].fixed and getattr(after, name) != getattr(before, name) and not from_the_start:
                raise InputError(f"{name} cannot change in the middle of a run, because the model is built on it.")
        intervention = Intervention(
            frame,
            tuple((name, getattr(after, name)) for name in changes),
            None if box is None else start_box(box, *sequence.size),
            None if until is None else int(until),
            None if seed is None else _whole(seed, "seed"),
        )
        return replace(self, interventions=(*self.interventions, intervention))

    @property
    def entry(self) -> Entry:
        return lookup(self.tracker)

    @property
    def values(self) -> dict[str, Value]:
        """Every parameter's value at the start. If the tracker is not at hand, only the changes are known."""
        try:
            return self.entry.parameters(self.preset, **dict(self.changes)).values()
        except InputError:
            return dict(self.changes)

    @property
    def note(self) -> str:
        """What to tell someone who opens this stored recipe, if anything."""
        if not self.dropped:
            return ""
        values = ", ".join(f"{name} = {shown(value)}" for name, value in self.dropped.items())
        made = f", made by TrackLens {self.version}," if self.version else ""
        return f"This run{made} may now come out differently, as these settings are gone and were dropped: {values}."

    @property
    def parent(self) -> "Recipe | None":
        return replace(self, interventions=self.interventions[:-1]) if self.interventions else None

    @cached_property
    def key(self) -> str:
        """A name for this recipe, for links and lists. It outlasts upgrades and edits of the ground truth."""
        content = self.to_json() | {"sequence": [self.sequence.fingerprint, self.sequence.id]}
        content["changes"] = content.pop("values")
        del content["version"]
        return hashlib.sha256(json.dumps(content, sort_keys=True).encode()).hexdigest()[:32]

    @property
    def label(self) -> str:
        if self.imported:
            return self.imported.name
        title = self.tracker
        with suppress(InputError):  # A remembered run's tracker may no longer be installed.
            title = self.entry.title
        name = title + ("" if self.preset == "tuned" else f" {self.preset}")
        forks = [intervention.described(self.sequence.start) for intervention in self.interventions]
        return " · ".join([name, *_described(self.changes, self.seed or None), *forks])

    def parameters_at(self, frame: int) -> Parameters:
        changes = dict(self.changes)
        for intervention in self.interventions:
            if intervention.holds(frame):
                changes.update(intervention.changes)
        return self.entry.parameters(self.preset, **changes)

    def seed_at(self, frame: int) -> int:
        return [self.seed, *(i.seed for i in self.interventions if i.seed is not None and i.holds(frame))][-1]

    def box_at(self, frame: int) -> Box | None:
        """The box that the tracker starts from on this frame, if it starts there."""
        drawn = [i.box for i in self.interventions if i.box and i.frame == frame]
        return drawn[-1] if drawn else self.box if frame == 0 else None

    def to_json(self) -> dict[str, Any]:
        data = {
            "sequence": self.sequence.to_json(),
            "box": list(self.box),
            "tracker": self.tracker,
            "preset": self.preset,
            "changes": dict(self.changes),
            "values": self.values,
            "version": _version(),
            "seed": self.seed,
            "interventions": [intervention.to_json() for intervention in self.interventions],
        }
        if self.imported:
            data["imported"] = {"name": self.imported.name, "boxes": [b and list(b) for b in self.imported.boxes]}
        return data

    @classmethod
    def from_json(cls, data: Mapping[str, Any], sequence: SequenceRef | None = None) -> "Recipe":
        """The reverse of `to_json`, also for format 1. `data` can name any path, so give an upload its `sequence`."""
        tracker, preset, changes, imported = data["tracker"], data["preset"], data["changes"], data.get("imported")
        forks = tuple(map(Intervention.from_json, data["interventions"]))
        values = data["values"] | changes if "values" in data else stored.first_values(tracker, preset, changes)
        recipe = cls(
            sequence or SequenceRef.from_json(data["sequence"]),
            Box(*data["box"]),
            tracker,
            preset,
            tuple(sorted(changes.items())),
            data["seed"],
            forks,
            imported and Imported(imported["name"], tuple(box and Box(*box) for box in imported["boxes"])),
            str(data.get("version", stored.FIRST_VERSION)),
        )
        try:
            presets = recipe.entry.parameters_type.presets
        except InputError:  # Its tracker is not at hand, but it can still be listed.
            return recipe
        return replace(recipe, preset=preset if preset in presets else "tuned").restored(changes | values)


def checked_frame(frame: int, count: int) -> int:
    """A frame's index. Negative numbers count from the end."""
    if not isinstance(frame, int | np.integer) or not -count <= int(frame) < count:
        raise InputError(f"There is no frame {frame}: the frames are 0 to {count - 1}.")
    return int(frame) % count


@cache
def _version() -> str:
    return metadata.version("tracklens")


def _whole(number: object, name: str) -> int:
    if not isinstance(number, int | np.integer) or int(number) < 0:
        raise InputError(f"The {name} must be a whole number of 0 or more, not {number!r}.")
    return int(number)


def shown(value: Value) -> str:
    """A parameter's value as a person would say it."""
    if isinstance(value, bool):
        return "on" if value else "off"
    return f"{value:g}" if isinstance(value, float) else str(value)


def _described(changes: Changes, seed: int | None) -> list[str]:
    words = [f"{name.replace('_', ' ')} {shown(value)}" for name, value in changes]
    return words if seed is None else [*words, f"seed {seed}"]
