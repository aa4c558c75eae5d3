"""What a person has drawn of one target: its name, colour and key frames, and the steps that undo and redo take."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

from tracking.geometry import Box

Keys = dict[int, Box | None]
"""By the source's frame numbers. None marks the target as absent."""

UNDO_DEPTH = 200


class Edit(NamedTuple):
    put: Keys
    removed: tuple[int, ...] = ()


@dataclass(frozen=True)
class Drawing:
    target: str | None
    """The id of a file's object or of an added target. None for the clip's first and only one."""
    name: str = ""
    color: str = ""
    added: float = 0.0
    """When a person added this target, if one did."""
    removed: bool = False
    frames: int = 0
    """The length of the clip that the keys were drawn on."""
    keys: Keys = field(default_factory=dict)
    undo: tuple[Edit, ...] = ()
    redo: tuple[Edit, ...] = ()

    def edited(self, edit: Edit) -> "Drawing":
        keys, reverse = _applied(self.keys, edit)
        return (
            self if keys == self.keys else replace(self, keys=keys, undo=(*self.undo, reverse)[-UNDO_DEPTH:], redo=())
        )

    def undone(self) -> "Drawing":
        if not self.undo:
            return self
        keys, reverse = _applied(self.keys, self.undo[-1])
        return replace(self, keys=keys, undo=self.undo[:-1], redo=(*self.redo, reverse))

    def redone(self) -> "Drawing":
        if not self.redo:
            return self
        keys, reverse = _applied(self.keys, self.redo[-1])
        return replace(self, keys=keys, undo=(*self.undo, reverse), redo=self.redo[:-1])

    @classmethod
    def from_record(cls, record: Mapping[str, Any]) -> "Drawing":
        values = {name: record[name] for name in cls.__dataclass_fields__}
        for name in ("undo", "redo"):
            values[name] = tuple(Edit(keys_from(put), tuple(removed)) for put, removed in record[name])
        values["keys"] = keys_from(record["keys"])
        return cls(**values)

    @classmethod
    def from_first_release(cls, record: Mapping[str, Any]) -> "Drawing":
        """Release 0.1.0 stored key frames and the straight lines between them. Only the key frames were ever true."""
        keys = keys_from(record["keyframes"] or dict(enumerate(record["boxes"])))
        return cls(record["target"], frames=len(record["boxes"]), keys=keys)


def keys_from(stored: Mapping[Any, Any]) -> Keys:
    return {int(frame): box and Box(*box) for frame, box in stored.items()}


def _applied(keys: Keys, edit: Edit) -> tuple[Keys, Edit]:
    """The keys after an edit, and the edit that takes it back."""
    after = {frame: box for frame, box in sorted((keys | edit.put).items()) if frame not in edit.removed}
    earlier = {frame: keys[frame] for frame in (*edit.put, *edit.removed) if frame in keys}
    return after, Edit(earlier, tuple(frame for frame in edit.put if frame not in keys))
