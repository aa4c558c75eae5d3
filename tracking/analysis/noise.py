"""Tells a setting's effect from the luck of the seed and the start box."""

from typing import TYPE_CHECKING

import numpy as np

from tracking.analysis.sweeps import LOWER_IS_BETTER, MEASURES, axes_of
from tracking.errors import InputError
from tracking.runs.recipe import shown

if TYPE_CHECKING:
    import pandas as pd

FALSE_ALARMS = 0.05
"""How often a sweep of settings that do nothing may still name a difference."""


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


def summarize(table: "pd.DataFrame", measure: str = "auc") -> "pd.DataFrame":
    """One row for each setting: the measure's mean and spread over the repeats, and how it stands to the best.

    `margin` is the gap to the best that chance could explain: a t interval on the repeats' pooled variance, or on the
    pair's own if that is larger, widened for the number of pairs (Bonferroni).
    """
    from scipy.special import stdtrit

    groups = repeats(table, measure).groupby(axes_of(table), sort=False)[measure]
    summary = groups.agg(mean="mean", std="std", low="min", high="max", repeats="count").reset_index()
    summary["margin"], summary["verdict"] = np.nan, ""
    known = summary[summary["repeats"] > 0]
    if known.empty:
        return summary
    best = known["mean"].idxmin() if measure in LOWER_IS_BETTER else known["mean"].idxmax()
    variance, count = known["std"] ** 2, known["repeats"]
    if freedom := int((count - 1).sum()):
        pooled = (variance * (count - 1)).sum() / freedom
        pairs = max(len(known) * (len(known) - 1) // 2, 1)
        spread = np.fmax(pooled, (variance + variance[best]) / 2)
        width = stdtrit(freedom, 1 - FALSE_ALARMS / 2 / pairs)
        summary["margin"] = width * np.sqrt(spread * (1 / count + 1 / count[best]))
        worse = (summary["mean"] - summary["mean"][best]).abs() > summary["margin"]
        summary.loc[known.index, "verdict"] = np.where(worse[known.index], "worse", "within noise")
    summary.loc[best, "verdict"] = "best"
    return summary


def verdict(table: "pd.DataFrame", measure: str = "auc") -> str:
    """What the table shows beyond chance, in a sentence or two."""
    summary, title = summarize(table, measure), MEASURES[measure]
    known = summary[summary["repeats"] > 0]
    if known.empty:
        return "No setting has a result yet."
    best = known[known["verdict"] == "best"].to_dict("records")[0]
    lead = f"{title} is best at {setting_label(best, axes_of(table))}: {best['mean']:.3g}."
    worse, level = (int((known["verdict"] == word).sum()) for word in ("worse", "within noise"))
    if len(known) == 1:
        return lead
    if not worse and not level:
        return f"{lead} With one seed, no difference can be told from chance."
    if not worse:
        return f"Every difference is within the noise of seeds and start boxes. {lead} That may be luck."
    if not level:
        return f"{lead} It leads every other setting by more than the noise."
    return f"{lead} It is within the noise of {level} of the other settings, and clearly ahead of {worse}."


def setting_label(row: dict, axes: list[str]) -> str:
    return ", ".join(shown(row[axis]) if axis == "tracker" else f"{axis} = {shown(row[axis])}" for axis in axes)
