"""What is on screen, as one value."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace

from tracking.figures.player import DEFAULT_OVERLAYS
from tracking.geometry import Box, start_box
from tracking.runs import Recipe
from tracking.sequences import Sequence
from tracking.trackers.registry import entries


@dataclass(frozen=True)
class View:
    """A page's subject at a frame. Only `sequence`, `runs` and `clips` name clips, so Share knows them all."""

    page: str = ""
    sequence: Sequence | None = None
    settings: Recipe | None = None
    """The tracker and its settings on `sequence`. Its box means nothing unless `boxed`."""
    boxed: bool = False
    draft: bool = True
    """The recipe is being edited, and is not to be run yet."""
    frame: int = 0
    """An index into `sequence`."""
    overlays: tuple[str, ...] = DEFAULT_OVERLAYS
    runs: tuple[Recipe, ...] = ()
    """The runs that are compared."""
    clips: tuple[Sequence, ...] = ()
    """The clips of an experiment."""
    options: Mapping[str, str] = field(default_factory=dict)
    """The page's own choices. They are a user's text."""

    def __post_init__(self) -> None:
        if self.sequence is None:
            vars(self).update(settings=None, boxed=False)
        last = 0 if self.sequence is None else len(self.sequence) - 1
        options = {name: str(value) for name, value in self.options.items() if value not in (None, "")}
        vars(self).update(
            frame=min(max(int(self.frame), 0), last), options=options, runs=tuple(self.runs), clips=tuple(self.clips)
        )

    @classmethod
    def of(cls, recipe: Recipe, sequence: Sequence) -> "View":
        """A recipe that is to be run, with the ground truth that `sequence` has."""
        return cls(sequence=sequence, settings=replace(recipe, sequence=sequence.ref), boxed=True, draft=False)

    @classmethod
    def of_clip(cls, sequence: Sequence, box: Iterable[float] | None = None) -> "View":
        return cls().on(sequence, box)

    @property
    def recipe(self) -> Recipe | None:
        return self.settings if self.boxed else None

    @property
    def box(self) -> Box | None:
        return self.recipe.box if self.recipe else None

    @property
    def sources(self) -> list[str]:
        """The id of every clip in this view."""
        own = [] if self.sequence is None else [self.sequence]
        return list(
            dict.fromkeys([*(clip.id for clip in (*own, *self.clips)), *(run.sequence.id for run in self.runs)])
        )

    def on(self, sequence: Sequence, box: Iterable[float] | None) -> "View":
        """A draft of the same tracker and settings from another start. Forks belong to the start that they had."""
        start = Box(0, 0, *sequence.size) if box is None else start_box(box, *sequence.size)
        if self.settings is None or self.settings.imported:
            settings = Recipe.of(sequence, next(iter(entries())), start)
        else:
            settings = replace(self.settings, sequence=sequence.ref, box=start, interventions=())
        return replace(self, sequence=sequence, settings=settings, boxed=box is not None, draft=True, frame=0)

    def using(self, tracker: str, preset: str, seed: int, changes: Mapping[str, object]) -> "View":
        """A draft of other settings from the same start."""
        assert self.sequence is not None
        assert self.settings is not None
        settings = Recipe.of(self.sequence, tracker, self.settings.box, preset, seed, changes)
        return replace(self, settings=settings, draft=True)

    def reopened(self, open_clip: Callable[[str], Sequence]) -> "View":
        """The same view on its clips as they are now."""
        clips = {source: open_clip(source) for source in self.sources}

        def rebound(recipe: Recipe) -> Recipe:
            return replace(recipe, sequence=clips[recipe.sequence.id].ref)

        return replace(
            self,
            sequence=None if self.sequence is None else clips[self.sequence.id],
            settings=self.settings and rebound(self.settings),
            runs=tuple(map(rebound, self.runs)),
            clips=tuple(clips[clip.id] for clip in self.clips),
        )
