"""A scene as a source of frames."""

from functools import cache, lru_cache
from importlib.metadata import version
from pathlib import Path

import cv2
import numpy as np

from tracking.geometry import Frame
from tracking.sequences.reader import Reader, digest_of
from tracking.sequences.scenes.film import Film
from tracking.sequences.scenes.settings import read_settings

FPS = 30.0

film_of = lru_cache(maxsize=8)(Film)


@cache
def _generator_digest() -> str:
    """Changes with anything, other than a scene's settings, that could change its pixels."""
    code = [path.read_text("utf-8") for path in sorted(Path(__file__).parent.glob("*.py"))]
    return digest_of(code, cv2.__version__, np.__version__, version("scikit-image"))


class SceneReader(Reader):
    def __init__(self, source: str) -> None:
        scene = read_settings(source)
        self.film = film_of(scene)
        truth = self.film.facts.truth
        truth.flags.writeable = False
        digest = digest_of(scene.values(), _generator_digest())
        super().__init__(
            source=source,
            name=scene.title,
            count=scene.frames,
            size=self.film.size,
            fps=FPS,
            digest=digest,
            truth=truth,
        )

    def read(self, index: int) -> Frame:
        return self.film.frame(index)
