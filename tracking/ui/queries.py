"""A view as a link, and back. Links number frames as the source clip does."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from urllib.parse import parse_qs, urlencode

from tracking.errors import InputError
from tracking.figures.player import OVERLAYS
from tracking.geometry import Box, start_box
from tracking.runs import History, Intervention, Recipe
from tracking.sequences import Library, Sequence
from tracking.sequences.scenes import DEMOS
from tracking.trackers.parameters import Value
from tracking.trackers.registry import entries, lookup
from tracking.ui.view import View

HOME_SOURCE = f"demo:{next(iter(DEMOS))}"
PAGES_WITHOUT_A_CLIP = ("sequences", "lessons", "manual")
"""With nothing in its link, any other page shows the first demo."""
LARGEST_SEED = 2**53 - 1
"""The largest whole number that a browser holds exactly."""
SET, SEPARATOR = "set.", "|"
NAMES = (
    *("sequence", "box", "tracker", "preset", "seed", "fork", "result", "draft"),
    *("frame", "overlays", "runs", "on", "present", "v"),
)

Query = Mapping[str, list[str]]
Pairs = list[tuple[str, str]]


def write_link(view: View, rename: Callable[[str], str] = str) -> str:
    """A query string. `rename` gives the id under which each clip is to be opened."""
    pairs: Pairs = []
    if view.settings:
        pairs += _recipe_pairs(view.settings, rename, view.boxed) + [("draft", "1")] * view.draft
        pairs += [("frame", str(view.settings.sequence.start + view.frame)), ("overlays", ",".join(view.overlays))]
    if view.runs:
        pairs.append(("runs", SEPARATOR.join(_encoded(_recipe_pairs(run, rename)) for run in view.runs)))
    if view.clips:
        pairs.append(("on", SEPARATOR.join(rename(clip.id) for clip in view.clips)))
    return _encoded([*pairs, *view.options.items(), ("v", "2")])


def read_link(query: Query | str, page: str, library: Library, history: History) -> tuple[View, list[str]]:
    """The view that a link describes, and a sentence for each part of it that could not be used.

    A link with such a part starts no run, since the result would not be the one that was meant.
    """
    query = parse_qs(query, keep_blank_values=True) if isinstance(query, str) else query
    values = _last_values(query)
    # Every link that release 0.1.0 wrote has overlays, and none has a version.
    reader = _Reader(library, history, from_range="overlays" in values and "v" not in values)
    runs = [reader.view(parse_qs(link)) for link in _items(values.get("runs", ""))]
    clips = [clip for source in _items(values.get("on", "")) if (clip := reader.clip(source)) is not None]
    view = View()
    if "sequence" in values:
        view = reader.view(query)
    elif runs:
        view = View(sequence=runs[0].sequence, settings=runs[0].settings, boxed=runs[0].boxed)
    if view.sequence is None and not clips and page not in PAGES_WITHOUT_A_CLIP:
        if reader.problems:  # The rest describes a clip that is not here.
            reader.problems[-1] += " Here is a demo in its place."
            query, values = {}, {}
        view = reader.view({**query, "sequence": [HOME_SOURCE]})
    if view.sources == [HOME_SOURCE] and not values.keys() & {"box", "tracker", "frame"}:
        view = replace(view, draft=False)
    options = {name: text for name, text in values.items() if name not in NAMES and not name.startswith(SET)}
    compared = tuple(dict.fromkeys(run.recipe for run in runs if run.recipe and not run.draft))
    return replace(view, page=page, runs=compared, clips=tuple(clips), options=options), reader.problems


def checked_overlays(names: Iterable[str]) -> tuple[str, ...]:
    chosen = set(names)
    for name in chosen.difference(OVERLAYS):
        raise InputError(f"There is no overlay {name!r}. Choose from {', '.join(OVERLAYS)}.")
    return tuple(name for name in OVERLAYS if name in chosen)


@dataclass
class _Reader:
    """Keeps each part of a link that it can, and notes the others."""

    library: Library
    history: History
    from_range: bool
    """The link counts frames from the start of its range."""
    problems: list[str] = field(default_factory=list)

    @contextmanager
    def part(self) -> Iterator[None]:
        try:
            yield
        except InputError as error:
            self.problems.append(str(error))

    def clip(self, source: str) -> Sequence | None:
        with self.part():
            return self.library.open(source)
        return None

    def view(self, query: Query) -> View:
        values, earlier = _last_values(query), len(self.problems)
        if (sequence := self.clip(values.get("sequence", ""))) is None:
            return View()
        view = View.of_clip(sequence, self.library.start_box(sequence.id))
        with self.part():
            if "box" in values:
                view = view.on(sequence, _box(values["box"].split(","), sequence) if values["box"] else None)
        view = self._settings(view, values)
        for text in query.get("fork", []):
            with self.part():
                view = View.of(self._forked(view.recipe, text, sequence), sequence)
        with self.part():
            if "result" in values:
                view = View.of(self._imported(values["result"], sequence), sequence)
        with self.part():
            if "frame" in values:
                view = replace(view, frame=self._index(values["frame"], "frame", sequence, len(sequence) - 1))
        with self.part():
            if "overlays" in values:
                view = replace(view, overlays=checked_overlays(filter(None, values["overlays"].split(","))))
        complete = bool(values.keys() & {"tracker", "result"}) and len(self.problems) == earlier
        return replace(view, draft="draft" in values or not complete)

    def _settings(self, view: View, values: Mapping[str, str]) -> View:
        assert view.settings is not None
        entry, preset, seed = view.settings.entry, view.settings.preset, 0
        with self.part():
            seed = _whole(values.get("seed", "0"), "seed", 0, LARGEST_SEED)
        changes: dict[str, str] = {}
        with self.part():
            named = lookup(values.get("tracker", entry.name))
            if named.name not in entries():
                raise InputError("An imported result cannot be run from a link.")
            entry = named
            with self.part():
                entry.parameters(values.get("preset", preset))
                preset = values.get("preset", preset)
            given = {name.removeprefix(SET): text for name, text in values.items() if name.startswith(SET)}
            for name, value in given.items():
                with self.part():
                    entry.parameters(preset).changed(**changes, **{name: value})
                    changes[name] = value
            for name in sorted(values.keys() & entry.parameters_type.declarations().keys() - {*NAMES}):
                self.problems.append(f"To set {name}, write {SET}{name}.")
        return view.using(entry.name, preset, seed, changes)

    def _index(self, text: str, name: str, sequence: Sequence, last: int) -> int:
        first = 0 if self.from_range else sequence.start
        return _whole(text, name, first, first + last) - first

    def _forked(self, recipe: Recipe | None, text: str, sequence: Sequence) -> Recipe:
        if recipe is None:
            raise InputError("A fork needs the start box of its run.")
        frame, *rest = text.split(",")
        details = dict(item.partition(":")[::2] for item in rest)
        box = _box(details.pop("box").split("_"), sequence) if "box" in details else None
        seed = _whole(details.pop("seed"), "fork's seed", 0, LARGEST_SEED) if "seed" in details else None
        until = (
            self._index(details.pop("until"), "fork's until", sequence, LARGEST_SEED) if "until" in details else None
        )
        return recipe.forked(
            self._index(frame, "fork's frame", sequence, len(sequence) - 1),
            box,
            until,
            seed,
            **details,
        )

    def _imported(self, key: str, sequence: Sequence) -> Recipe:
        item = self.history.get_anyones(key)
        if item is None or not item.recipe.imported or item.recipe.sequence.fingerprint != sequence.fingerprint:
            raise InputError("The imported result behind this link has been removed, or is on another server.")
        recipe = replace(item.recipe, sequence=sequence.ref)
        if self.history.get(recipe.key) is None:  # A shared clip has another id, so the viewer's link has another key.
            self.history.add(recipe)
        return recipe


def _recipe_pairs(recipe: Recipe, rename: Callable[[str], str], boxed: bool = True) -> Pairs:
    """An imported result is too long for a link, so its key names it in a history."""
    pairs = [("sequence", rename(recipe.sequence.id))]
    if recipe.imported:
        return [*pairs, ("result", recipe.key)]
    pairs += [("box", ",".join(map(_text, recipe.box)) if boxed else "")]
    pairs += [("tracker", recipe.tracker), ("preset", recipe.preset), ("seed", str(recipe.seed))]
    pairs += [(SET + name, _text(value)) for name, value in recipe.changes]
    return pairs + [("fork", _fork_text(fork, recipe.sequence.start)) for fork in recipe.interventions]


def _fork_text(fork: Intervention, start: int) -> str:
    """Such as "120,until:140,learning:false"."""
    box, until = fork.box and "_".join(map(_text, fork.box)), fork.until and start + fork.until
    details = {"until": until, "seed": fork.seed, "box": box, **dict(fork.changes)}
    named = (f"{name}:{_text(value)}" for name, value in details.items() if value is not None)
    return ",".join([str(start + fork.frame), *named])


def _encoded(pairs: Pairs) -> str:
    return urlencode(pairs, safe=":,")


def _last_values(query: Query) -> dict[str, str]:
    return {name: texts[-1] for name, texts in query.items() if texts}


def _items(text: str) -> list[str]:
    """Release 0.1.0 wrote an empty list as "none"."""
    return [item for item in dict.fromkeys(text.split(SEPARATOR)) if item not in ("", "none")]


def _text(value: Value) -> str:
    """Text that reads back as exactly this value."""
    if isinstance(value, bool):
        return str(value).lower()
    return repr(float(value)).removesuffix(".0") if isinstance(value, float) else str(value)


def _whole(text: str, name: str, least: int, largest: int) -> int:
    if not (text.isdecimal() and len(text) < 20 and least <= int(text) <= largest):
        raise InputError(f"The {name} must be a whole number from {least} to {largest}, not {text!r}.")
    return int(text)


def _box(parts: list[str], sequence: Sequence) -> Box:
    return start_box(parts, *sequence.size)  # type: ignore[arg-type]
