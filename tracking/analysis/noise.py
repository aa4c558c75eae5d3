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
    each = repeats(table, measure)
    groups = each.groupby(axes, sort=False)[measure]
    summary = groups.agg(mean="mean", std="std", low="min", high="max", repeats="count").reset_index()
    summary["margin"], summary["verdict"] = np.nan, ""
    known = summary[summary["repeats"] > 0]
    if known.empty:
        return summary
    sign = -1 if measure in LOWER_IS_BETTER else 1
    chosen = known.index[known[axes[0]] == (NOTHING if reference is None and axes == [WITHOUT] else reference)]
    fixed = len(chosen) == 1
    anchor = chosen[0] if fixed else (sign * known["mean"]).idxmax()
    scores = (
        each.assign(setting=groups.ngroup()).pivot(index="setting", columns="seed", values=measure).loc[known.index]
    )
    pairs = len(known) - 1 if fixed else math.comb(len(known), 2)  # Any pair could have held the best.
    summary["margin"] = margin = margins(scores, anchor, FALSE_ALARMS / max(pairs, 1))
    lead = sign * (scores - scores.loc[anchor]).mean(axis=1)
    outcomes = [lead > margin, lead < -margin, margin.notna()]
    summary.loc[known.index, "verdict"] = np.select(outcomes, ["better", "worse", LEVEL], "")
    summary.loc[anchor, "verdict"] = "reference" if fixed else "best"
    return summary


def margins(scores: "pd.DataFrame", anchor: Hashable, risk: float) -> "pd.Series":
    """The mean gap to the anchor that chance exceeds with probability `risk`, for each row of settings by seeds.

    A seed's luck is shared by all settings, so gaps are taken seed by seed. Pooling what is left over all settings
    makes the most of few seeds, but one erratic setting would then hide the gap between two steady ones. So the paired
    t interval of the two alone counts too, and the two intervals share the risk.
    """
    from scipy.special import stdtrit

    gaps = scores - scores.loc[anchor]
    variance, count = gaps.var(axis=1), gaps.count(axis=1)
    level = 1 - risk / (2 if len(scores) <= 2 else 4)
    alone = (stdtrit(count - 1, level) * np.sqrt(variance / count)).where(scores.index != anchor)
    centred = scores.sub(scores.mean(axis=1), axis=0)
    freedom = scores.count().sum() - len(scores) - (scores.count() > 0).sum() + 1
    if freedom < 1:
        return alone
    residual = ((centred - centred.mean()) ** 2).sum().sum() / freedom
    return np.fmin(alone, stdtrit(freedom, level) * np.sqrt(np.fmax(2 * residual, variance) / count))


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
