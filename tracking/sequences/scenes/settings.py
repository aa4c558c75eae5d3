"""What a generated scene is made of, the named demos, and how both are written as text."""

from dataclasses import dataclass
from typing import Any, Self

from tracking.errors import InputError
from tracking.trackers.parameters import Parameters, Value, parameter

SUBJECTS = ("walker", "ball", "drone", "cup", "coin", "shuttle")
BACKDROPS = ("street", "park", "launchpad", "table", "space")


def _slider(group: str, help: str, default: float = 0.0) -> Any:
    return parameter(default, low=0.0, high=1.0, group=group, help=help)


@dataclass(frozen=True)
class Settings(Parameters):
    """A scene's events are placed by their share of its length."""

    subject: str = parameter("walker", choices=SUBJECTS, group="Set", help="What is to be tracked.")
    backdrop: str = parameter("street", choices=BACKDROPS, group="Set", help="Where it moves.")
    occlusion: float = _slider("Obstacles", "Width of something in front of the path. Above 0.5 it hides the target.")
    distractor: float = _slider("Obstacles", "How alike a second subject is. At 0 there is none, and 1 is a twin.")
    leaving: float = _slider("Obstacles", "How long the target stays out of view, up to 40% of the clip.")
    speed: float = _slider("Motion", "From 1 to 45 pixels a frame, at 360 lines.", default=0.2)
    jump: float = _slider("Motion", "A leap along the path halfway through, as when a camera drops frames.")
    shake: float = _slider("Motion", "How unsteadily the camera is held.")
    scale: float = _slider("Appearance", "How much the target grows, up to four times.")
    rotation: float = _slider("Appearance", "How far the target turns, up to a full circle.")
    morph: float = _slider("Appearance", "How far the target's colours and markings slowly change.")
    lighting: float = _slider("Picture", "Strength of the shade, stripes and glare that cross the scene.")
    blur: float = _slider("Picture", "How far the lens goes out of focus in the middle of the clip.")
    noise: float = _slider("Picture", "Sensor noise.")
    frames: int = parameter(180, low=1, high=20_000, group="Clip", advanced=True, help="Length, at 30 frames a second.")
    resolution: int = parameter(
        360, low=90, high=1080, unit="lines", group="Clip", advanced=True, help="Height of the 16:9 picture."
    )
    seed: int = parameter(
        0,
        low=0,
        high=999_999,
        group="Clip",
        advanced=True,
        help="Varies the path, the clothes, the shake and the grain.",
    )

    def __post_init__(self) -> None:
        for name, declaration in self.declarations().items():
            object.__setattr__(self, name, declaration.read(getattr(self, name)))

    def changed(self, /, **changes: object) -> Self:
        for name in sorted(changes.keys() - self.values().keys()):
            raise InputError(f"A scene has no setting {name!r}. It has: {', '.join(self.values())}.")
        return super().changed(**changes)

    @property
    def source(self) -> str:
        """Text that `open_sequence` turns into this scene, on any installation."""
        settings = {"subject": self.subject} | self._unusual()
        return "scene:" + ",".join(f"{name}={value}" for name, value in settings.items())

    @property
    def title(self) -> str:
        for title, _, settings in DEMO_SETTINGS.values():
            if settings.values() == self.values():
                return title
        details = [f"{name} {value:g}" for name, value in self._unusual().items() if not isinstance(value, str)]
        return ", ".join([f"{self.subject.capitalize()} ({self.backdrop})", *details])

    def _unusual(self) -> dict[str, Value]:
        return {name: value for name, value in self.values().items() if value != getattr(Settings, name)}


DEMO_SETTINGS = {
    "walk": (
        "A walk down the street",
        "A walking figure passes behind a post, filmed by hand.",
        Settings(occlusion=0.1, shake=0.1),
    ),
    "occlusion": (
        "Behind a tree",
        "The walker disappears behind a trunk, and comes out on the other side.",
        Settings(backdrop="park", occlusion=0.9, seed=3),
    ),
    "distractor": (
        "A lookalike",
        "Someone in nearly the same clothes overtakes the walker.",
        Settings(distractor=0.9, seed=2),
    ),
    "scale": (
        "A drone approaches",
        "A drone grows to more than three times its size.",
        Settings(subject="drone", backdrop="launchpad", scale=0.85, speed=0.17),
    ),
    "fast": (
        "A bouncing ball",
        "A ball covers half of its own width on every frame.",
        Settings(subject="ball", backdrop="park", speed=0.7, shake=0.2, frames=150),
    ),
    "lighting": (
        "Light through the blinds",
        "A cup slides through shade, stripes and glare.",
        Settings(subject="cup", backdrop="table", lighting=0.9, speed=0.17, frames=210),
    ),
    "rotation": (
        "A shuttle turns over",
        "An orbiter makes half a turn above the Moon.",
        Settings(subject="shuttle", backdrop="space", rotation=0.5, speed=0.17, frames=210),
    ),
    "leaving": (
        "Out of view and back",
        "A coin slides out of the picture, and returns.",
        Settings(subject="coin", backdrop="table", leaving=0.4, speed=0.3, seed=1),
    ),
}
"""Each demo's title, summary and settings."""


def read_settings(source: str) -> Settings:
    """The scene that "demo:NAME" or "scene:key=value,key=value" stands for."""
    kind, _, text = source.partition(":")
    if kind == "demo":
        if (name := text.strip().lower()) not in DEMO_SETTINGS:
            raise InputError(f"There is no demo {text!r}. Choose from {', '.join(DEMO_SETTINGS)}.")
        return DEMO_SETTINGS[name][2]
    if kind != "scene":
        raise InputError(f"{source!r} is not a generated scene, which starts with demo: or scene:.")
    settings: dict[str, str] = {}
    for setting in filter(str.strip, text.split(",")):
        key, equals, value = setting.partition("=")
        name = key.strip().lower()
        if not equals:
            raise InputError(f"A scene's settings are written key=value with a decimal point, not {setting!r}.")
        if name in settings:
            raise InputError(f"The scene sets {name} twice.")
        settings[name] = value
    return Settings().changed(**settings)
