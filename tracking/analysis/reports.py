"""A sweep's or a benchmark's results in the tables that papers print."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from tracking.analysis import results
from tracking.analysis.axes import read_tracker
from tracking.analysis.noise import repeats, summarize
from tracking.analysis.papers import Experiment, PublishedTable
from tracking.analysis.results import LOWER_IS_BETTER, SEPARATOR, axes_of, column, counted, protocol_of, setting_labels
from tracking.runs.recipe import Recipe, shown
from tracking.runs.run import Progress, run_recipe
from tracking.trackers.entry import IMPORTED
from tracking.trackers.registry import entries

if TYPE_CHECKING:
    import pandas as pd

MEAN, PUBLISHED = "Mean", " (published)"


@dataclass(frozen=True, eq=False)
class Sheet:
    """A table for people to read."""

    name: str
    """For its files."""
    caption: str
    cells: "pd.DataFrame"
    one_measure: bool = False

    def decimals(self, place: int) -> int:
        """As many as the size of a column's numbers calls for. Columns of one measure share theirs."""
        numbers = (self.cells if self.one_measure else self.cells.iloc[:, [place]]).select_dtypes(float).to_numpy()
        if self.cells.columns[place] == "fps":
            return 0
        return 1 if (np.abs(numbers[np.isfinite(numbers)]) >= 2).any() else 3

    def printed(self) -> "pd.DataFrame":
        """The cells as text."""
        import pandas as pd

        def text(place: int) -> "pd.Series":
            cells = self.cells.iloc[:, place]
            if cells.dtype.kind != "f":
                return cells.astype(object).map(lambda value: "-" if pd.isna(value) else shown(value))
            decimals = self.decimals(place)
            return cells.map(lambda value: "-" if np.isnan(value) else f"{value:.{decimals}f}".replace("inf", "∞"))

        return pd.concat(map(text, range(self.cells.shape[1])), axis="columns")


def overall(table: "pd.DataFrame") -> Sheet:
    """A row for each setting, best first: the protocol's measures, the first one's range over seeds, and the speed."""
    protocol, axes = protocol_of(table), axes_of(table)
    titles, first = results.measures_of(protocol), protocol.measures[0]
    means = {name: repeats(table, name).groupby(axes, sort=False)[name] for name in protocol.measures}
    cells = means[first].mean().to_frame()[[]].assign(**{titles[name]: each.mean() for name, each in means.items()})
    if table["seed"].nunique() > 1:
        cells[f"{titles[first]} range"] = means[first].max() - means[first].min()
    timed = table.assign(seconds=table["frames"] / table["fps"]).dropna(subset="seconds")
    totals = timed.groupby(axes, sort=False)[["frames", "seconds"]].sum()
    cells["fps"] = totals["frames"] / totals["seconds"]
    cells = _named(table, cells.reset_index()).dropna(axis="columns", how="all")
    if titles[first] in cells and not results.is_estimate(table, first):
        cells = cells.sort_values(titles[first], ascending=False, kind="stable", ignore_index=True)
    return Sheet("overall", f"Scores over all sequences. {results.basis(table, first)}", cells)


def verdicts(table: "pd.DataFrame", measure: str, experiment: Experiment | None = None) -> Sheet:
    """A row for each setting: its mean and deviation, how it stands to the others, and any figure from the paper."""
    summary = summarize(table, measure, experiment and experiment.reference)
    title = _title(table, measure)
    cells = summary[axes_of(table)].assign(**{title: summary["mean"]}, Deviation=summary["std"])
    cells["Verdict"] = summary["verdict"]
    if experiment and experiment.published:
        cells["Published"] = summary[experiment.axis].map(experiment.published)
    return Sheet("verdicts", f"{title}. {results.basis(table, measure)}", _named(table, cells), one_measure=True)


def by_sequence(
    table: "pd.DataFrame",
    measure: str = "auc",
    published: Iterable[PublishedTable] = (),
    rivals: bool = False,
    gap: tuple[str, str] | None = None,
) -> Sheet:
    """A row for each sequence and a column for each setting, with the mean over seeds, and last the means of all.

    The `published` figures of a tracker stand beside it. With `rivals`, those of methods that were not run follow.
    With `gap`, the sequences on which its first setting trails its second the most come first.
    """
    import pandas as pd

    ours = _means(table, measure)
    if gap:
        behind = (ours[gap[0]] - ours[gap[1]]) * (-1 if measure in LOWER_IS_BETTER else 1)
        ours = ours.loc[behind.sort_values(kind="stable").index]
    theirs, order = _published(table, measure, list(ours.index), list(published), rivals)
    cells = ours.join(theirs)[order]
    means = [(MEAN, pd.concat([_over_all(table, measure), theirs.mean(skipna=False)]))]
    for some in dict.fromkeys(tuple(theirs[method].dropna().index) for method in theirs):
        if 1 < len(some) < len(ours):
            means.append((f"{MEAN} of the {len(some)} published", cells.loc[list(some)].mean(skipna=False)))
    estimated = set(table[column(table, "estimated", False) & (measure not in results.OWN_MEASURES)]["sequence"])
    names = [f"{name}{' (estimate)' * (name in estimated)}" for name in cells.index]
    cells = pd.concat([cells, pd.DataFrame([row for _, row in means])])[order]
    mean_names = results.distinct([*ours.index, *(name for name, _ in means)])[len(ours) :]
    cells.index = [*ours.index, *mean_names]
    cells.insert(0, "Sequence", [*names, *mean_names], allow_duplicates=True)
    note = " Published figures rest on their authors' own annotations." * (not theirs.empty)
    caption = f"{_title(table, measure)} by sequence. {results.basis(table, measure)}{note}"
    return Sheet("sequences", caption, cells, one_measure=True)


def ranking(table: "pd.DataFrame", measure: str) -> list[str]:
    """The settings' labels, best first."""
    return _over_all(table, measure).sort_values(ascending=measure in LOWER_IS_BETTER, kind="stable").index.tolist()


def _means(table: "pd.DataFrame", measure: str) -> "pd.DataFrame":
    settings = setting_labels(table)
    means = table.assign(setting=settings).groupby(["sequence", "setting"], sort=False)[measure].mean().unstack()
    return means.reindex(index=table["sequence"].unique(), columns=list(dict.fromkeys(settings)))


def _over_all(table: "pd.DataFrame", measure: str) -> "pd.Series":
    """Each setting's mean, by its label."""
    each = repeats(table, measure)
    return each[measure].groupby(np.array(setting_labels(table, each)), sort=False).mean()


def _published(
    table: "pd.DataFrame", measure: str, sequences: list[str], sources: list[PublishedTable], rivals: bool
) -> "tuple[pd.DataFrame, list[str]]":
    """The papers' figures, and the order of all columns. Each follows the last column that runs its method."""
    import pandas as pd

    order = list(dict.fromkeys(setting_labels(table)))
    if axes_of(table) != ["tracker"] or protocol_of(table).name != "otb":
        return pd.DataFrame(index=sequences), order
    sources = [source for source in sources if source.measure == measure]
    figures = [{k: v for source in sources for k, v in source.figures(name).items()} for name in sequences]
    theirs, titles = pd.DataFrame(figures, index=sequences), results.tracker_titles(table)
    own = table[table["preset"] != IMPORTED.name]["tracker"].unique()
    beside = {read_tracker(text)[0]: titles[text] for text in own}
    theirs = theirs if rivals else theirs.filter(items=list(beside))
    known = entries()
    names = {m: (known[m].title if m in known else m.upper() if m.islower() else m) + PUBLISHED for m in theirs}
    for method, name in names.items():
        order.insert(order.index(beside[method]) + 1 if method in beside else len(order), name)
    return theirs.rename(columns=names), order


def by_attribute(table: "pd.DataFrame", measure: str = "auc") -> Sheet | None:
    """A row for each attribute, with each setting's mean over the sequences that have it."""
    import pandas as pd

    rows = counted(table, measure)
    attributes = column(rows, "attributes", "").map(lambda text: set(filter(None, text.split(SEPARATOR))))
    lines = []
    for name in sorted(set().union(*attributes)):
        part = rows[attributes.map(lambda own, name=name: name in own)].drop(columns="weight")
        lines.append([name, part["sequence"].nunique(), *_over_all(part, measure)[_over_all(table, measure).index]])
    cells = pd.DataFrame(lines, columns=["Attribute", "Sequences", *_over_all(table, measure).index])
    caption = f"{_title(table, measure)} by attribute. {results.basis(table, measure)}"
    return Sheet("attributes", caption, cells, one_measure=True) if lines else None


def diagnosed_rows(table: "pd.DataFrame") -> list[int]:
    """The runs whose causes are counted: each setting's first repeat on each ranked sequence, if it has them all."""
    rows = counted(table, "auc")
    rows = rows[rows["seed"] == 0]
    whole = rows["auc"].notna().groupby(np.array(setting_labels(table, rows))).transform("all")
    return rows.index[whole].tolist()


def frames_lost(recipes: Sequence[Recipe], progress: Progress | None = None) -> list[dict[str, int]]:
    """How many of each run's frames lie in episodes of each cause. A hedged cause counts as unclear."""
    lost: list[dict[str, int]] = []
    for recipe in recipes:
        if progress:
            progress(len(lost), len(recipes), None)
        frames: Counter[str] = Counter()
        for episode in run_recipe(recipe, sparse=True).drifts():
            if not episode.suspected:
                frames[str(episode.cause) if episode.certain else "unclear"] += episode.end + 1 - episode.start
        lost.append(dict(frames))
    return lost


def by_cause(rows: "pd.DataFrame", lost: list[dict[str, int]]) -> Sheet:
    """A row for each setting and a column for each cause, from the `frames_lost` of a table's `diagnosed_rows`."""
    import pandas as pd

    settings = np.array(setting_labels(rows))
    causes = pd.DataFrame(lost, index=rows.index).groupby(settings, sort=False).sum().astype(int)
    cells = causes[causes.sum().sort_values(ascending=False).index].rename(columns=str.capitalize)
    cells.insert(0, "Frames lost", causes.sum(axis=1).astype(int))
    cells.insert(0, "Frames", rows["frames"].groupby(settings).sum())
    caption = "Frames lost by cause, as Drift diagnoses each first repeat."
    caption += " They are estimates, against a path that trackers made." * results.is_estimate(rows, "auc")
    return Sheet("causes", caption, cells.reset_index(names=_heading(rows)))


def _title(table: "pd.DataFrame", measure: str) -> str:
    return results.check_measure(measure, protocol_of(table))


def _heading(table: "pd.DataFrame") -> str:
    return "Tracker" if axes_of(table) == ["tracker"] else "Setting"


def _named(table: "pd.DataFrame", cells: "pd.DataFrame") -> "pd.DataFrame":
    """With one column of words in place of the axes."""
    named = cells.drop(columns=axes_of(table))
    named.insert(0, _heading(table), setting_labels(table, cells))
    return named
