"""The table that a sweep or a benchmark gives, with a row for each run: its columns, names and weights."""

from collections import Counter
from collections.abc import Iterable, Mapping
from contextlib import suppress
from typing import TYPE_CHECKING, Any

from tracking.analysis import metrics
from tracking.analysis.axes import NOTHING, WITHOUT, tracker_title
from tracking.analysis.protocols import OTB, PROTOCOLS, Protocol
from tracking.errors import InputError
from tracking.runs.batch import Outcome
from tracking.runs.recipe import shown
from tracking.trackers.entry import IMPORTED

if TYPE_CHECKING:
    import pandas as pd

OWN_MEASURES = {"confidence": "Mean confidence", "fps": "Frames per second", "ms": "ms per frame"}
"""Those that need no ground truth."""
MEASURES = {
    **metrics.TITLES,
    "norm_precision": "Normalised precision",
    "success_rate_75": "SR at 0.75",
    "failures": "Failures per sequence",
    **OWN_MEASURES,
}
LOWER_IS_BETTER = {*metrics.LOWER_IS_BETTER, "failures", "ms"}
CURVES = ("success_curve", "precision_curve", "norm_precision_curve")
"""Held as text, so that a table that is filtered, joined, or saved and read again can still be plotted."""
ABOUT = ("protocol", "scored", "estimated", "attributes")
COLUMNS = ("sequence", "tracker", "preset", "seed", "x", "y", "w", "h", "frames", *MEASURES, "error", *ABOUT, *CURVES)
"""The columns that any table may have. The others are its axes."""
SEPARATOR = "; "


def measured(outcome: Outcome, protocol: Protocol = OTB) -> dict[str, Any]:
    """A run's part of its row."""
    if isinstance(outcome, InputError):
        return {"error": str(outcome)}
    try:
        scores = protocol.score(outcome) if outcome.metrics else {}
    except InputError as error:
        return {"error": str(error)}
    curves = {name: " ".join(f"{value:.6g}" for value in scores[name]) for name in CURVES if name in scores}
    speed = {"fps": outcome.fps, "ms": 1000 / outcome.fps}
    return {**scores, **curves, "confidence": float(outcome.confidences.mean()), **speed}


def measures_of(protocol: Protocol) -> dict[str, str]:
    """The title of each measure that a table under this protocol has, with the protocol's own first."""
    names = (*protocol.measures, *metrics.TITLES, *OWN_MEASURES)
    return {name: protocol.titles.get(name, MEASURES[name]) for name in names}


def check_measure(measure: str, protocol: Protocol) -> str:
    """The measure's title."""
    titles = measures_of(protocol)
    if measure not in titles:
        raise InputError(f"There is no measure {measure!r} under this protocol. Choose from {', '.join(titles)}.")
    return titles[measure]


def protocol_of(table: "pd.DataFrame") -> Protocol:
    names = table["protocol"].dropna().unique() if "protocol" in table else []
    if len(names) > 1:
        raise InputError(f"This table mixes the protocols {' and '.join(names)}, whose scores cannot be compared.")
    return PROTOCOLS[names[0]] if len(names) else OTB


def axes_of(table: "pd.DataFrame") -> list[str]:
    """The columns that a table sweeps."""
    axes = [column for column in table.columns if column not in COLUMNS]
    return [*axes, "tracker"] if table["tracker"].nunique() > 1 or not axes else axes


def column(table: "pd.DataFrame", name: str, default: object) -> "pd.Series":
    """A column that a table from an older release, or one read from CSV, may lack or leave blank."""
    return table.reindex(columns=[name])[name].astype(object).fillna(default).infer_objects()


def failed(table: "pd.DataFrame") -> "pd.Series":
    return column(table, "error", "") != ""


def waiting(table: "pd.DataFrame") -> "pd.Series":
    """The rows whose runs have not ended."""
    return table["confidence"].isna() & ~failed(table)


def failures(table: "pd.DataFrame") -> list[str]:
    """A sentence for each kind of run that failed."""
    rows, titles = table[failed(table)][["tracker", "sequence", "error"]].drop_duplicates(), tracker_titles(table)
    return [f"{titles[row.tracker]} failed on {row.sequence}: {row.error}" for row in rows.itertuples()]


def counted(table: "pd.DataFrame", measure: str) -> "pd.DataFrame":
    """The rows that count towards a measure's means, each with its `weight`.

    A sequence with no ground truth is left out, and so is an estimated one from a ranking of trackers.
    """
    protocol = protocol_of(table)
    check_measure(measure, protocol)
    if measure in OWN_MEASURES:
        return table.assign(weight=1.0)
    ended = table["confidence"].notna()
    unscored = table[ended & table[measure].isna() & column(table, "scored", -1).ne(0)]["sequence"]
    for left_out in (unscored, table[column(table, "estimated", False)]["sequence"] if _ranks(table) else []):
        if not (out := table["sequence"].isin(left_out)).all():
            table = table[~out]
    if not protocol.pooled or measure == "failures":
        return table.assign(weight=1.0)
    # A run that kept failing has no frame to be accurate on, and weighs nothing.
    return table.assign(**{measure: table[measure].mask(table["scored"] == 0, 0.0)}, weight=table["scored"])


def is_estimate(table: "pd.DataFrame", measure: str) -> bool:
    """Whether the measure's means rest on a path that trackers made."""
    return measure not in OWN_MEASURES and bool(column(counted(table, measure), "estimated", False).any())


def _ranks(table: "pd.DataFrame") -> bool:
    return "tracker" in axes_of(table)


def basis(table: "pd.DataFrame", measure: str = "auc") -> str:
    """What the table's scores rest on, to be said beside them."""
    rows, protocol = counted(table, measure), protocol_of(table)
    names = rows["sequence"].unique()
    parts = [counted_noun(len(names), "sequence"), counted_noun(table["seed"].nunique(), "seed")]
    if measure in OWN_MEASURES:
        return ", ".join(parts) + "."
    frames = column(rows, "scored", 0).groupby(rows["sequence"]).max().sum()
    if frames and not protocol.restarts:
        parts.insert(1, counted_noun(int(frames), "scored frame"))
    sentences = [", ".join([f"{protocol.title} protocol" + " with restarts" * protocol.restarts, *parts]) + "."]
    estimated = table[column(table, "estimated", False)]["sequence"].unique().tolist()
    if estimated:
        ranking = ", and rank no tracker" * _ranks(table)
        sentences.append(f"Scores on {listed(estimated)} are estimates, against a path that trackers made{ranking}.")
    return " ".join(sentences)


def counted_noun(number: int, noun: str) -> str:
    return f"{number:,} {noun}" + "s" * (number != 1)


def tracker_titles(table: "pd.DataFrame") -> dict[str, str]:
    """The name that the pickers give each value of the `tracker` column."""
    presets = dict(zip(table["tracker"], column(table, "preset", "tuned"), strict=True))
    titles = {text: str(text) for text in presets}
    for text, preset in presets.items():
        with suppress(InputError):  # A saved table's tracker may no longer be installed.
            titles[text] = str(text) if preset == IMPORTED.name else tracker_title(text, preset)
    return dict(zip(titles, distinct(titles.values()), strict=True))


def setting_labels(table: "pd.DataFrame", rows: "pd.DataFrame | None" = None) -> list[str]:
    """The setting of each of the table's rows in words, or of each row of a summary of it."""
    axes, titles = axes_of(table), tracker_titles(table)
    return [_label(row, titles) for row in (table if rows is None else rows)[axes].to_dict("records")]


def _label(setting: Mapping[str, Any], titles: Mapping[str, str]) -> str:
    def words(axis: str, value: Any) -> str:
        if axis == "tracker":
            return titles[value]
        if axis == WITHOUT:
            return "the whole tracker" if value == NOTHING else f"without {value.replace('_', ' ')}"
        return f"{axis.replace('_', ' ').replace('.', ' ')} {shown(value)}"

    return ", ".join(words(axis, value) for axis, value in setting.items())


def listed(names: list[str], most: int = 4) -> str:
    """Such as "A, B and C", or "A, B, C and 5 more"."""
    names = names if len(names) <= most else [*names[: most - 1], f"{len(names) - most + 1} more"]
    return " and ".join(filter(None, [", ".join(names[:-1]), names[-1]]))


def distinct(names: Iterable[str]) -> list[str]:
    """The names, with repeats numbered."""
    seen: Counter[str] = Counter()
    numbered: dict[str, None] = {}
    for name in names:
        new = name
        while new in numbered:
            seen[name] += 1
            new = f"{name} ({seen[name] + 1})"
        numbered[new] = None
    return list(numbered)
