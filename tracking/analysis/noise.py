"""Tells a setting's effect from the luck of the seed and the start box."""

import math
from collections.abc import Hashable
from typing import TYPE_CHECKING

import numpy as np

from tracking.analysis.axes import NOTHING, WITHOUT
from tracking.analysis.sweeps import LOWER_IS_BETTER, MEASURES, axes_of
from tracking.errors import InputError
from tracking.runs.recipe import shown

if TYPE_CHECKING:
    import pandas as pd

FALSE_ALARMS = 0.05
"""How often a sweep of settings that do nothing may still name a difference."""
ANCHORS, LEVEL = ("best", "reference"), "within noise"
NAMED_SETTINGS = 4


def check_measure(measure: str) -> str:
    if measure not in MEASURES:
        raise InputError(f"There is no measure {measure!r}. Choose from {', '.join(MEASURES)}.")
    return measure


def repeats(table: "pd.DataFrame", measure: str = "auc") -> "pd.DataFrame":
    """The measure for each setting and seed, with sequences weighing equally. NaN until every sequence has a value.

    A sequence on which no run has this measure, for want of ground truth, is left out.
    """
    check_measure(measure)
    unscored = table[table["confidence"].notna() & table["auc"].isna() & table[measure].isna()]["sequence"]
    scored = table[~table["sequence"].isin(unscored)]
    groups = (table if scored.empty else scored).groupby([*axes_of(table), "seed"], sort=False)[measure]
    return groups.mean().where(groups.count() == groups.size()).reset_index()


def summarize(table: "pd.DataFrame", measure: str = "auc", reference: object = None) -> "pd.DataFrame":
    """One row for each setting: the measure's mean and spread over the repeats, and how it stands to the best.

    With `reference`, a value of a table's only axis, each setting is judged against that one instead. An ablation is
    judged against the whole tracker. `margin` is the gap that chance could explain, widened for the number of pairs.
    """
    axes = axes_of(table)
    groups = repeats(table, measure).groupby(axes, sort=False)[measure]
    summary = groups.agg(mean="mean", std="std", low="min", high="max", repeats="count").reset_index()
    summary["margin"], summary["verdict"] = np.nan, ""
    known = summary[summary["repeats"] > 0]
    if known.empty:
        return summary
    merit = -known["mean"] if measure in LOWER_IS_BETTER else known["mean"]
    chosen = known.index[known[axes[0]] == (NOTHING if reference is None and axes == [WITHOUT] else reference)]
    fixed = len(chosen) == 1
    anchor = chosen[0] if fixed else merit.idxmax()
    if (known["repeats"] > 1).any():
        pairs = len(known) - 1 if fixed else math.comb(len(known), 2)  # Any pair could have held the best.
        margin = margins(known["std"] ** 2, known["repeats"], anchor, FALSE_ALARMS / max(pairs, 1))
        lead = merit - merit[anchor]
        summary["margin"] = margin
        summary.loc[known.index, "verdict"] = np.select([lead > margin, lead < -margin], ["better", "worse"], LEVEL)
    summary.loc[anchor, "verdict"] = "reference" if fixed else "best"
    return summary


def margins(variance: "pd.Series", count: "pd.Series", anchor: Hashable, risk: float) -> "pd.Series":
    """The gap between each setting's mean and the anchor's that chance exceeds with probability `risk`.

    Pooling all settings' variance makes the most of few seeds, but one erratic setting would then hide the gap between
    two steady ones. So Welch's interval on the pair alone counts too, and the two share the risk.
    """
    from scipy.special import stdtrit

    freedom = (count - 1).sum()
    spread = np.fmax((variance * (count - 1)).sum() / freedom, (variance + variance[anchor]) / 2)
    level = 1 - risk / (2 if len(count) <= 2 else 4)
    pooled = stdtrit(freedom, level) * np.sqrt(spread * (1 / count + 1 / count[anchor]))
    if len(count) <= 2:
        return pooled
    error = variance / count
    share = error**2 / (count - 1)
    welch_freedom = ((error + error[anchor]) ** 2 / (share + share[anchor])).fillna(1)
    return np.fmin(pooled, stdtrit(welch_freedom, level) * np.sqrt(error + error[anchor]))


def verdict(table: "pd.DataFrame", measure: str = "auc", reference: object = None) -> str:
    """What the table shows beyond chance, in a sentence or two."""
    summary, title, axes = summarize(table, measure, reference), MEASURES[measure], axes_of(table)
    rows = summary[summary["repeats"] > 0].to_dict("records")
    if not rows:
        return "No setting has a result."
    anchor = next(row for row in rows if row["verdict"] in ANCHORS)
    better, worse, level = ([row for row in rows if row["verdict"] == word] for word in ("better", "worse", LEVEL))
    name = setting_label(anchor, axes).replace(f"{WITHOUT} {NOTHING}", "the whole tracker")
    score = f"{anchor['mean']:.3g}"
    lead = f"{title} is best at {name}: {score}." if anchor["verdict"] == "best" else f"{title} is {score} for {name}."
    if len(rows) == 1:
        return lead
    if not (better or worse or level):
        return f"{lead} With one seed, no difference can be told from chance."
    if not (better or worse):
        return f"Every difference is within the noise of seeds and start boxes. {lead}"
    if not (better or level):
        return f"{lead} It leads every other setting by more than the noise."
    groups = {"Clearly better": better, "Within the noise of it": level, "Clearly worse": worse}
    return " ".join([lead, *(f"{words}: {_listed(group, axes)}." for words, group in groups.items() if group)])


def _listed(rows: list[dict], axes: list[str]) -> str:
    if len(rows) > NAMED_SETTINGS or len(axes) > 1:
        return f"{len(rows)} of the others"
    return ", ".join(shown(row[axes[0]]) for row in rows)


def setting_label(row: dict, axes: list[str]) -> str:
    openings = {"tracker": "", WITHOUT: "without "}
    return ", ".join(openings.get(axis, f"{axis} = ") + shown(row[axis]) for axis in axes)
