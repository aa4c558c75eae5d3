"""Tells a setting's effect from the luck of the seed, the start box and the choice of sequences."""

import math
from collections.abc import Hashable
from typing import TYPE_CHECKING

import numpy as np

from tracking.analysis import results
from tracking.analysis.axes import NOTHING, WITHOUT
from tracking.analysis.results import LOWER_IS_BETTER, axes_of, counted, listed

if TYPE_CHECKING:
    import pandas as pd

FALSE_ALARMS = 0.05
"""How often a sweep of settings that do nothing may still name a difference."""
ANCHORS, LEVEL = ("best", "reference"), "within noise"
FAILED, MISSING = "failed", "missing boxes"


def repeats(table: "pd.DataFrame", measure: str = "auc") -> "pd.DataFrame":
    """The measure over the sequences, for each setting and seed. NaN until every sequence has a value."""
    rows = counted(table, measure)
    groups = rows.assign(part=rows[measure] * rows["weight"]).groupby([*axes_of(table), "seed"], sort=False)
    means = groups["part"].sum() / groups["weight"].sum()
    return means.where(groups["part"].count() >= rows["sequence"].nunique()).rename(measure).reset_index()


def summarize(table: "pd.DataFrame", measure: str = "auc", reference: object = None) -> "pd.DataFrame":
    """One row for each setting: the measure's mean and spread over the repeats, and how it stands to the best.

    With `reference`, a value of a table's only axis, each setting is judged against that one instead. An ablation is
    judged against the whole tracker. `margin` is the gap that chance could explain, widened for the number of pairs.
    Nothing is judged while the settings have unequal numbers of repeats.
    """
    axes, rows, each = axes_of(table), counted(table, measure), repeats(table, measure)
    groups = each.groupby(axes, sort=False)[measure]
    summary = groups.agg(mean="mean", std="std", low="min", high="max", repeats="count").reset_index()
    rows = rows.merge(summary[axes].reset_index(names="setting"), on=axes)
    broken = results.failed(rows).groupby(rows["setting"]).any()
    summary["margin"], summary["verdict"] = (
        np.nan,
        np.select([broken, np.isinf(summary["high"])], [FAILED, MISSING], ""),
    )
    summary.loc[summary["verdict"] == MISSING, "mean"] = np.inf
    known = summary[(summary["verdict"] == "") & summary["mean"].notna()]
    unfinished = results.waiting(rows).any() or known["repeats"].nunique() != 1
    if unfinished or ("tracker" in axes and results.is_estimate(table, measure)):
        return summary
    sign = -1 if measure in LOWER_IS_BETTER else 1
    chosen = known.index[known[axes[0]] == (NOTHING if reference is None and axes == [WITHOUT] else reference)]
    fixed = len(chosen) == 1
    anchor = chosen[0] if fixed else (sign * known["mean"]).idxmax()
    pairs = len(known) - 1 if fixed else math.comb(len(known), 2)  # Any pair could have held the best.
    risk = FALSE_ALARMS / max(pairs, 1)
    by_seed = each.assign(setting=groups.ngroup()).pivot(index="setting", columns="seed", values=measure)
    margin = margins(by_seed.loc[known.index], anchor, risk)
    if rows["sequence"].nunique() > 1:
        margin = np.fmax(margin, margins(_by_sequence(rows, measure, known["mean"]), anchor, risk))
    summary["margin"] = margin
    lead = sign * (known["mean"] - known["mean"][anchor])
    outcomes = [lead > margin, lead < -margin, margin.notna()]
    summary.loc[known.index, "verdict"] = np.select(outcomes, ["better", "worse", LEVEL], "")
    summary.loc[anchor, "verdict"] = "reference" if fixed else "best"
    return summary


def _by_sequence(rows: "pd.DataFrame", measure: str, means: "pd.Series") -> "pd.DataFrame":
    """Settings by sequences. Where frames are pooled, a sequence strays from the mean in proportion to its weight."""
    scores, weights = (rows.pivot_table(name, "setting", "sequence").loc[means.index] for name in (measure, "weight"))
    return (scores.sub(means, axis=0) * weights.div(weights.mean(axis=1), axis=0)).add(means, axis=0)


def margins(scores: "pd.DataFrame", anchor: Hashable, risk: float) -> "pd.Series":
    """The mean gap to the anchor that chance exceeds with probability `risk`, for each row of settings by draws.

    A draw, which is a seed or a sequence, is shared by all settings, so gaps are taken draw by draw. Pooling what is
    left over all settings makes the most of few draws, but one erratic setting would then hide the gap between two
    steady ones. So the paired t interval of the two alone counts too, and the two intervals share the risk.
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
    """What the table shows beyond chance, in a few plain sentences."""
    summary = summarize(table, measure, reference)
    summary["name"] = results.setting_labels(table, summary)

    def named(*words: str) -> list[str]:
        return summary["name"][summary["verdict"].isin(words)].tolist()

    def about(word: str, singular: str, plural: str) -> list[str]:
        names = named(word)
        if len(names) > 1 and len(axes_of(table)) > 1:  # Their names hold commas.
            return [f"{len(names)} settings {plural}."]
        return [f"{listed(names)} {singular if len(names) == 1 else plural}."] if names else []

    sentences = [_lead(table, summary, measure)]
    if named(*ANCHORS) and len(summary) - len(named(FAILED, MISSING)) > 1:
        if not named("better", "worse", LEVEL):
            sentences.append("With one seed on one sequence, no difference can be told from chance.")
        elif not named("better", "worse"):
            luck = "seeds and sequences" if counted(table, measure)["sequence"].nunique() > 1 else "seeds"
            sentences.append(f"Every difference could come from the choice of {luck}.")
        else:
            sentences += about("better", "is clearly better", "are clearly better")
            sentences += about(LEVEL, "cannot be told from it", "cannot be told from it")
            sentences += about("worse", "is clearly worse", "are clearly worse")
    sentences += about(
        MISSING, "has frames with no box, and is not ranked", "have frames with no box, and are not ranked"
    )
    sentences += about(FAILED, "failed on some runs, and is not ranked", "failed on some runs, and are not ranked")
    return " ".join(sentence[0].upper() + sentence[1:] for sentence in sentences)


def _lead(table: "pd.DataFrame", summary: "pd.DataFrame", measure: str) -> str:
    title = results.check_measure(measure, results.protocol_of(table))
    title = title if title[:2].isupper() else title[0].lower() + title[1:]
    title = f"estimated {title}" if results.is_estimate(table, measure) else title
    for row in summary[summary["verdict"].isin(ANCHORS)].to_dict("records"):
        score = f"{row['mean']:.3f}" if row["mean"] < 2 else f"{row['mean']:.1f}"
        if row["verdict"] == "reference" or len(summary) == 1:
            return f"The {title} of {row['name']} is {score}."
        return f"{row['name']} has the {'lowest' if measure in LOWER_IS_BETTER else 'highest'} {title}, {score}."
    repeats = summary["repeats"][summary["verdict"] == ""]
    if results.waiting(table).any() or repeats[repeats > 0].nunique() > 1:
        return "No setting is named best until each has had all its runs."
    if "tracker" in axes_of(table) and results.is_estimate(table, measure):
        return "Trackers are not ranked on estimates alone."
    return f"Nothing can be ranked by {title}."
