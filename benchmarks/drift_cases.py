"""Failures whose cause and onset are known by construction.

Each case is a calm scene with one thing added. It counts only if the same tracker holds the target without that thing.
Labels come from the scene's settings and geometry alone: nothing here looks at a diagnosis.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import tracking
from tracking.runs import Run
from tracking.sequences.scenes import Scene

FRAMES = 70
SETS = (("walker", "street"), ("drone", "launchpad"), ("cup", "table"), ("walker", "park"), ("shuttle", "space"))


def half_hidden(scene: Scene) -> int:
    return int((scene.facts.visible < 0.5).argmax())


def halfway(scene: Scene) -> int:
    """The frame on which a jump lands, and on which a lookalike draws level."""
    return scene.frames // 2


def doubled(scene: Scene) -> int:
    areas = scene.facts.boxes[:, 2:].prod(axis=1)
    return int((areas > 2 * areas[0]).argmax())


@dataclass(frozen=True)
class Kind:
    name: str
    cause: str
    onset: Callable[[Scene], int]
    event: dict[str, float]
    """The scene's settings that make the trouble."""
    parameters: dict[str, Any]
    """The tracker's settings, with and without the trouble."""


KINDS = (
    Kind("The target leaps", "never sampled", halfway, {"jump": 0.8}, {"recovery": False}),
    Kind("A twin overtakes it", "out-scored", halfway, {"distractor": 1.0}, {}),
    Kind("It grows, and the box cannot", "size", doubled, {"scale": 1.0}, {"scale_step": 0.0}),
    Kind("It passes behind something", "hidden", half_hidden, {"occlusion": 0.8}, {}),
    Kind("It leaves the picture", "hidden", half_hidden, {"leaving": 0.4}, {}),
)


@dataclass(frozen=True)
class Case:
    kind: Kind
    tracker: str
    preset: str
    seed: int

    @property
    def calm(self) -> Scene:
        subject, backdrop = SETS[self.seed % len(SETS)]
        return Scene(subject=subject, backdrop=backdrop, speed=0.3, frames=FRAMES, seed=self.seed)

    @property
    def scene(self) -> Scene:
        return self.calm.changed(**self.kind.event)

    @property
    def onset(self) -> int:
        return self.kind.onset(self.scene)

    def run(self) -> Run:
        return self._track(self.scene)

    def is_fair(self) -> bool:
        """Whether the tracker holds the target when the trouble is left out."""
        return bool(self._track(self.calm).overlaps.min() > 0.4)

    def _track(self, scene: Scene) -> Run:
        return tracking.track(scene.open(), self.tracker, preset=self.preset, seed=self.seed, **self.kind.parameters)
