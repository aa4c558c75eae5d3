"""The papers' experiments as sweeps, and results in the papers' style of table."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from tracking.analysis import published
from tracking.analysis.axes import read_tracker
from tracking.analysis.metrics import TITLES
from tracking.analysis.noise import setting_label, summarize
from tracking.analysis.published import MKB_ERRORS, WMIL_ERRORS, PublishedTable
from tracking.analysis.sweeps import Plan, Source, axes_of, plan
from tracking.runs.recipe import shown
from tracking.trackers.registry import entries

if TYPE_CHECKING:
    import pandas as pd

MEAN = "Mean"
PUBLISHED = "published"


@dataclass(frozen=True)
class Experiment:
    source: str
    question: str
    measure: str
    axis: str
    values: tuple[Any, ...]
    clips: PublishedTable
    """The table whose sequences the experiment used."""
    published: Mapping[Any, float] = field(default_factory=dict)
    """The paper's figure for each value, where it has one for all sequences together."""
    note: str = ""
    over_time: bool = False
    """The paper plots the error on each frame."""

    @property
    def missing(self) -> list[str]:
        """The trackers that the installed OpenCV lacks."""
        return [name for name in self.values if name not in entries()] if self.axis == "tracker" else []

    @property
    def reference(self) -> Any:
        """The paper's own choice, against which the other values are judged."""
        return next(value for value in ("mkb", "wmil", 10) if value in self.values)

    @property
    def rivals(self) -> bool:
        """Whether it is a table of rival trackers, some of which exist only as published figures."""
        return "mil" in self.values

    def uses(self, sequence: str) -> bool:
        return published.row_name(sequence, self.clips) is not None

    def plan(self, sequences: Iterable[Source], preset: str = "paper", **options: Any) -> Plan:
        missing = self.missing
        values = [value for value in self.values if value not in missing]
        return plan(sequences, "wmil", {self.axis: values}, preset=preset, **options)

    def summary(self, table: "pd.DataFrame") -> "pd.DataFrame":
        summary = summarize(table, self.measure, self.reference)
        return summary.assign(**{PUBLISHED: summary[self.axis].map(self.published)}) if self.published else summary


_INTERVAL = "update_interval"
_FEATURES = ("wmil", "wmil-grey", "wmil-hsi", "wmil-sift")
_RIVALS = ("mil", "spt", "wmil", "wmil-uniform", "wmil-no-recovery")

EXPERIMENTS = {
    "mkb-table1": Experiment(
        "MKB Table 1",
        "Does MKB beat its rivals, a single kernel (S1, S2), and itself without LAC?",
        "center_error",
        "tracker",
        MKB_ERRORS.methods,
        MKB_ERRORS,
    ),
    "wmil-fig3": Experiment(
        "WMIL Fig. 3",
        "Does re-clustering more often lower the error? An interval of 0 never re-clusters.",
        "center_error",
        _INTERVAL,
        (0, 1, 10, 30),
        WMIL_ERRORS,
    ),
    "wmil-table1": Experiment(
        "WMIL Table 1",
        "What does re-clustering more often cost? An interval of 0 never re-clusters.",
        "ms",
        _INTERVAL,
        (0, 1, 10, 30),
        WMIL_ERRORS,
        published.WMIL_FRAME_MS,
        "The paper timed MATLAB on a Core 2 Duo, so compare the ratios.",
    ),
    "wmil-table2": Experiment(
        "WMIL Table 2",
        "Is WMIL closer to the target than MIL, superpixels alone, and itself without weights or recovery?",
        "center_error",
        "tracker",
        _RIVALS,
        WMIL_ERRORS,
    ),
    "wmil-table3": Experiment(
        "WMIL Table 3",
        "Does WMIL hold the target on more frames than MIL, superpixels alone, and itself without weights or recovery?",
        "success_rate",
        "tracker",
        _RIVALS,
        WMIL_ERRORS,
    ),
    "wmil-fig6": Experiment(
        "WMIL Fig. 6",
        "Do random Haar-like features track better than grey, HSI histograms and SIFT?",
        "center_error",
        "tracker",
        _FEATURES,
        WMIL_ERRORS,
        note="The paper shows this on Shaking alone.",
        over_time=True,
    ),
    "wmil-table4": Experiment(
        "WMIL Table 4",
        "What does each superpixel feature cost?",
        "ms",
        "tracker",
        _FEATURES,
        WMIL_ERRORS,
        published.WMIL_FEATURE_MS,
        "The paper timed the extraction alone, in MATLAB. These times are whole frames, so compare the differences.",
    ),
}


def by_sequence(table: "pd.DataFrame", measure: str = "auc", rivals: bool = False) -> "pd.DataFrame":
    """A row for each sequence and a column for each setting, with the mean over seeds, and a last row of means.

    Along the tracker axis, the papers' figures stand beside ours, in columns marked as published. With `rivals`,
    so do those of the methods that were not run here.
    """
    import pandas as pd

    axes = axes_of(table)
    settings = [setting_label(row, axes) for row in table[axes].to_dict("records")]
    means = table.assign(setting=settings).groupby(["sequence", "setting"], sort=False)[measure].mean()
    ours = means.unstack().reindex(index=table["sequence"].unique(), columns=list(dict.fromkeys(settings)))
    ours.loc[f"{MEAN} of all" if MEAN in ours.index else MEAN] = ours.dropna(how="all").mean(skipna=False)
    theirs = pd.DataFrame([published.figures_for(name, measure) for name in ours.index], index=ours.index)
    if axes == ["tracker"]:
        # A published figure follows the last column that runs its method, or else goes at the end.
        places = {read_tracker(label)[0]: place for place, label in enumerate(ours.columns)}
        theirs = theirs if rivals else theirs.filter(items=list(places))
        order = [*range(len(ours.columns)), *(places.get(method, len(ours.columns)) for method in theirs.columns)]
        ours = ours.join(theirs.add_suffix(f" ({PUBLISHED})"))
        ours = ours.iloc[:, sorted(range(len(order)), key=order.__getitem__)]
    return ours.rename_axis(index="sequence", columns=None)


def printed(table: "pd.DataFrame") -> "pd.DataFrame":
    """A table as text. Measurements get as many decimals as their size calls for, and settings stay exact."""
    import pandas as pd

    def text(column: "pd.Series") -> "pd.Series":
        is_setting = "mean" in table and table.columns.get_loc(column.name) < table.columns.get_loc("mean")
        rounds = column.dtype.kind == "f" and not is_setting
        sizes = table.get("mean", column)  # A spread is given as finely as its mean.
        decimals = 0 if column.name == "fps" else 3 if rounds and not (sizes.abs() >= 2).any() else 1
        return column.astype(object).map(lambda v: "-" if pd.isna(v) else f"{v:.{decimals}f}" if rounds else shown(v))

    return table.apply(text)


def overall(table: "pd.DataFrame") -> "pd.DataFrame":
    """A row for each setting: every metric over all sequences, the AUC's range between seeds, and the speed."""
    axes = axes_of(table)
    scores = summarize(table, "auc").set_index(axes)
    columns = {name: summarize(table, name).set_index(axes)["mean"] for name in TITLES}
    timed = table.assign(seconds=table["frames"] / table["fps"]).dropna(subset="seconds")
    totals = timed.groupby(axes, sort=False)[["frames", "seconds"]].sum()
    speed = totals["frames"] / totals["seconds"]
    return scores[[]].assign(**columns, auc_range=scores["high"] - scores["low"], fps=speed).reset_index()
