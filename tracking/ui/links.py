"""What a browser tab is looking at, and its form as a link."""

import secrets
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass, field
from urllib.parse import urlencode

from tracking.errors import InputError
from tracking.figures.player import DEFAULT_OVERLAYS, OVERLAYS
from tracking.geometry import Box, start_box
from tracking.runs import History, Intervention, Recipe
from tracking.runs.recipe import Imported
from tracking.sequences import Library, Sequence
from tracking.sequences.scenes import DEMOS
from tracking.trackers.parameters import Parameters, Value
from tracking.trackers.registry import entries, lookup

HOME_SOURCE = f"demo:{next(iter(DEMOS))}"
LARGEST_SEED = 2**53 - 1
"""The largest whole number that a browser holds exactly."""
SET = "set."
NAMES = ("sequence", "box", "tracker", "preset", "seed", "fork", "result", "draft", "frame", "overlays", "present")

Query = Mapping[str, list[str]]


def new_cue() -> str:
    return secrets.token_hex(4)


@dataclass
class View:
    source: str = HOME_SOURCE
    """The sequence's id in the library, which holds its range too."""
    box: Box | None = None
    tracker: str = "mkb"
    preset: str = "tuned"
    seed: int = 0
    changes: dict[str, Value] = field(default_factory=dict)
    interventions: tuple[Intervention, ...] = ()
    imported: Imported | None = None
    wanted: bool = False
    """These settings are to be run, if they have not been. Editing them withdraws that."""
    frame: int = 0
    play: bool = False
    overlays: tuple[str, ...] = DEFAULT_OVERLAYS
    cue: str = field(default_factory=new_cue)
    """The player owns the frame, and takes it from here only when this changes."""
    presenting: bool = False
    page: str = "track"
    pages: dict[str, dict[str, str]] = field(default_factory=dict)
    """What each page keeps in the link."""

    def recipe(self, sequence: Sequence) -> Recipe | None:
        if self.box is None:
            return None
        changes = tuple(sorted(self.changes.items()))
        settings = self.tracker, self.preset, changes, self.seed, self.interventions, self.imported
        return Recipe(sequence.ref, self.box, *settings)

    def adopt(self, recipe: Recipe) -> None:
        self.box, self.tracker, self.preset, self.seed = recipe.box, recipe.tracker, recipe.preset, recipe.seed
        self.changes, self.interventions, self.imported = dict(recipe.changes), recipe.interventions, recipe.imported


def write_link(view: View, result_key: str = "") -> str:
    """A query string. An imported result is too long for one, so `result_key` names it in its owner's history."""
    pairs = [("sequence", view.source)]
    if view.imported:
        pairs.append(("result", result_key))
    else:
        pairs += [("box", ",".join(map(_text, view.box)))] if view.box else []
        pairs += [("tracker", view.tracker), ("preset", view.preset), ("seed", str(view.seed))]
        pairs += [(SET + name, _text(value)) for name, value in view.changes.items()]
        pairs += [("fork", _fork_text(fork)) for fork in view.interventions]
        pairs += [] if view.wanted else [("draft", "1")]
    pairs += [("frame", str(view.frame)), ("overlays", ",".join(view.overlays))]
    pairs += [("present", "1")] if view.presenting else []
    pairs += [(name, value) for name, value in view.pages.get(view.page, {}).items() if value]
    return urlencode(pairs, safe=":,")


def read_link(query: Query, page: str, library: Library, history: History) -> tuple[View, list[str]]:
    """The view that a link describes, and a sentence for each part of it that could not be used.

    A link with such a part starts no run, since the result would not be the one that was meant.
    """
    values = {name: texts[-1] for name, texts in query.items() if texts}
    view = View(page=page, presenting=values.get("present") == "1")
    view.pages[page] = {name: text for name, text in values.items() if name not in NAMES and not name.startswith(SET)}
    problems: list[str] = []

    @contextmanager
    def part() -> Iterator[None]:
        try:
            yield
        except InputError as error:
            problems.append(str(error))

    with part():
        view.source = library.open(values.get("sequence", HOME_SOURCE)).id
    if problems:  # The rest describes a clip that is not here.
        problems[0] += " Here is a demo in its place."
        values, query = {}, {}
    sequence = library.open(view.source)
    view.box = library.start_box(view.source)
    with part():
        if "box" in values:
            view.box = _box(values["box"].split(","), sequence)
    _read_settings(view, values, part)
    for text in query.get("fork", []):
        with part():
            view.adopt(_forked(view.recipe(sequence), text, sequence))
    with part():
        if "result" in values:
            view.adopt(_imported(history, values["result"], sequence))
    with part():
        view.frame = _whole(values.get("frame", "0"), "frame", len(sequence) - 1)
    with part():
        if "overlays" in values:
            view.overlays = checked_overlays(filter(None, values["overlays"].split(",")))
    is_home = view.source == HOME_SOURCE and not values.keys() & {"box", "tracker", "frame"}
    view.wanted = is_home or ("tracker" in values and "draft" not in values and not problems)
    view.play = is_home and page == "track"
    return view, problems


def checked_overlays(names: Iterable[str]) -> tuple[str, ...]:
    chosen = set(names)
    for name in chosen.difference(OVERLAYS):
        raise InputError(f"There is no overlay {name!r}. Choose from {', '.join(OVERLAYS)}.")
    return tuple(name for name in OVERLAYS if name in chosen)


def _read_settings(view: View, values: Mapping[str, str], part: Callable[[], AbstractContextManager[None]]) -> None:
    with part():
        view.seed = _whole(values.get("seed", "0"), "seed", LARGEST_SEED)
    with part():
        entry = lookup(values.get("tracker", view.tracker))
        if entry.name not in entries():
            raise InputError("An imported result cannot be run from a link.")
        view.tracker = entry.name
        with part():
            entry.parameters(values.get("preset", view.preset))
            view.preset = values.get("preset", view.preset).lower()
        preset = entry.parameters(view.preset)
        changed, known = preset, preset.declarations()
        for name, text in values.items():
            with part():
                if name.startswith(SET):
                    changed = changed.changed(**{name.removeprefix(SET): text})
                elif name in known and name not in NAMES:
                    raise InputError(f"To set {name}, write {SET}{name}.")
        view.changes = changes_from(preset, changed)


def changes_from(base: Parameters, edited: Parameters) -> dict[str, Value]:
    before = base.values()
    return {name: value for name, value in edited.values().items() if value != before[name]}


def _text(value: Value) -> str:
    """Text that reads back as exactly this value."""
    if isinstance(value, bool):
        return str(value).lower()
    return repr(float(value)).removesuffix(".0") if isinstance(value, float) else str(value)


def _whole(text: str, name: str, largest: int) -> int:
    if not (text.isdecimal() and len(text) < 20 and int(text) <= largest):
        raise InputError(f"The {name} must be a whole number from 0 to {largest}, not {text!r}.")
    return int(text)


def _box(parts: list[str], sequence: Sequence) -> Box:
    return start_box(parts, *sequence.size)  # type: ignore[arg-type]


def _fork_text(fork: Intervention) -> str:
    """Such as "120,until:140,learning:false"."""
    box = fork.box and "_".join(map(_text, fork.box))
    details = {"until": fork.until, "seed": fork.seed, "box": box, **dict(fork.changes)}
    return ",".join(
        [str(fork.frame), *(f"{name}:{_text(value)}" for name, value in details.items() if value is not None)]
    )


def _forked(recipe: Recipe | None, text: str, sequence: Sequence) -> Recipe:
    if recipe is None:
        raise InputError("A fork needs the start box of its run.")
    frame, *rest = text.split(",")
    details = dict(item.partition(":")[::2] for item in rest)
    box = _box(details.pop("box").split("_"), sequence) if "box" in details else None
    until, seed = (
        _whole(details.pop(name), f"fork's {name}", LARGEST_SEED) if name in details else None
        for name in ("until", "seed")
    )
    return recipe.forked(_whole(frame, "fork's frame", len(sequence) - 1), box, until, seed, **details)


def _imported(history: History, key: str, sequence: Sequence) -> Recipe:
    item = history.get(key)
    if item is None or item.sequence_id != sequence.id:
        raise InputError("The result file behind this link was imported by someone else, or has been removed.")
    return item.recipe
