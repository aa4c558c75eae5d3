"""Failures whose cause and onset are known by construction.

Each case is a calm scene with one thing added. It counts only if the same tracker holds the target without that thing.
Labels come from the scene's settings and geometry alone: nothing here looks at a diagnosis.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

import tracking
from tracking.geometry import Frame
from tracking.runs import Run
from tracking.sequences.scenes import Scene
from tracking.trackers.mkb.tracker import MkbTracker
from tracking.trackers.registry import register
from tracking.trackers.search.records import Examples, Search
from tracking.trackers.search.tracker import Lesson, SearchTracker
from tracking.trackers.wmil.tracker import WmilTracker

FRAMES = 70
SETS = (("walker", "street"), ("drone", "launchpad"), ("cup", "table"), ("walker", "park"), ("shuttle", "space"))
MISTAUGHT_FRAME, REPEATS = 35, 20


class Mistaught(SearchTracker[Any, Any, Any]):
    """A fault put in on purpose: on one frame, the ground behind the target is drilled in as the target."""

    def advance(self, frame: Frame, random: np.random.Generator) -> Any:
        if self.index == MISTAUGHT_FRAME:
            behind = self.course.pose - (0.9 * self.course.pose[2], 0, 0, 0, 0)
            self.decoy = replace(self.search(frame, behind, 1.5, np.random.default_rng(self.seed)), pose=behind)
        return super().advance(frame, random)

    def learn(self, search: Search[Any], random: np.random.Generator) -> Lesson[Any]:
        decoy, before = vars(self).pop("decoy", None), self.model
        if decoy is None:
            return super().learn(search, random)
        taught: list[Any] = []
        while True:
            lesson = super().learn(decoy, random)
            self.model = lesson.model
            taught.append(lesson.examples)
            if len(taught) > REPEATS and lesson.events:
                break
        self.model = before
        poses, positive = zip(*((each.poses, each.positive) for each in taught), strict=True)
        return replace(lesson, examples=Examples(np.concatenate(poses), np.concatenate(positive)))


class MistaughtMkb(Mistaught, MkbTracker):
    pass


class MistaughtWmil(Mistaught, WmilTracker):
    pass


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
    mistaught: bool = False


KINDS = (
    Kind("The target leaps", "never sampled", halfway, {"jump": 0.8}, {"recovery": False}),
    Kind("A twin overtakes it", "out-scored", halfway, {"distractor": 1.0}, {}),
    Kind("It grows, and the box cannot", "size", doubled, {"scale": 1.0}, {"scale_step": 0.0, "aspect_step": 0.0}),
    Kind("It passes behind something", "hidden", half_hidden, {"occlusion": 0.8}, {}),
    Kind("It leaves the picture", "hidden", half_hidden, {"leaving": 0.4}, {}),
    Kind("One update is fed the background", "bad update", lambda _: MISTAUGHT_FRAME + 1, {}, {}, mistaught=True),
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
        tracker = self.tracker
        if self.kind.mistaught:
            tracker = f"mistaught-{tracker}"
            register(tracker, {"mkb": MistaughtMkb, "wmil": MistaughtWmil}[self.tracker])
        return self._track(self.scene, tracker)

    def is_fair(self) -> bool:
        """Whether the tracker holds the target when the trouble is left out."""
        return bool(self._track(self.calm, self.tracker).overlaps.min() > 0.4)

    def _track(self, scene: Scene, tracker: str) -> Run:
        return tracking.track(scene.open(), tracker, preset=self.preset, seed=self.seed, **self.kind.parameters)
