"""Generated scenes as sequences."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

from tracking.sequences.base import Sequence
from tracking.sequences.scenes.settings import DEMO_SETTINGS, Settings, read_settings
from tracking.sequences.sources import open_reader

if TYPE_CHECKING:
    from tracking.sequences.scenes.film import Facts


@dataclass(frozen=True)
class Scene(Settings):
    """A clip with exact ground truth."""

    @property
    def facts(self) -> "Facts":
        """What is true of each frame, beyond the ground truth."""
        from tracking.sequences.scenes.reader import film_of

        return film_of(read_settings(self.source)).facts

    def open(self) -> Sequence:
        return open_scene(self.source)


@dataclass(frozen=True)
class Demo:
    title: str
    summary: str
    scene: Scene


DEMOS = {
    name: Demo(title, summary, Scene().changed(**settings.values()))
    for name, (title, summary, settings) in DEMO_SETTINGS.items()
}


def read_scene(source: str) -> Scene:
    """The scene that "demo:NAME" or "scene:key=value,key=value" stands for."""
    return Scene().changed(**read_settings(source).values())


def open_scene(source: str) -> Sequence:
    return Sequence(open_reader(source))
