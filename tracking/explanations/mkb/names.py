"""How the features and the twelve SVMs are named and chosen, and which update a view shows."""

from tracking.explanations.parts.common import Labelled, Paper
from tracking.figures import style
from tracking.figures.inspection.panel import Focus, check_choice, frames_with
from tracking.runs import Run
from tracking.trackers.mkb.model import MkbModel
from tracking.trackers.mkb.parameters import FEATURES, SVM_NAMES
from tracking.trackers.mkb.tracker import MkbInternals
from tracking.trackers.protocol import Event

FEATURE_TITLES = dict(zip(FEATURES, ("Colour", "HoG", "SIFT"), strict=True))
FEATURE_COLORS = dict(zip(FEATURES, style.FEATURES.values(), strict=True))
KERNEL_TITLES = ("linear", "poly", "RBF", "sigm.")

SVM_TITLES = tuple(f"{feature} {kernel}" for feature in FEATURE_TITLES.values() for kernel in KERNEL_TITLES)
SVM_COLORS = tuple(color for color in FEATURE_COLORS.values() for _ in KERNEL_TITLES)

SVM_TICKS = {
    "tickvals": list(range(len(SVM_TITLES))),
    "ticktext": [
        f'<span style="color:{color}">{title.replace(" ", "<br>")}</span>'
        for title, color in zip(SVM_TITLES, SVM_COLORS, strict=True)
    ],
    "tickangle": 0,
}
"""An x axis with one place for each SVM."""


def updated_on(focus: Focus) -> int:
    return focus.of(MkbInternals).model.updated_on


def _examples(internals: MkbInternals) -> Labelled | None:
    return (internals.samples.poses, internals.samples.labels > 0) if internals.samples else None


PAPER = Paper(lambda internals: "F", _examples, updated_on)


def svm_options(model: MkbModel, whole: str) -> dict[str, str]:
    """All twelve, selected or not, so that a choice lasts from one update to the next."""
    titles = (f"{title}: β = {beta:.2f}" for title, beta in zip(SVM_TITLES, model.betas, strict=True))
    return {"all": whole, **dict(zip(SVM_NAMES, titles, strict=True))}


def svm_index(name: str | None) -> int | None:
    if name in (None, "", "all"):
        return None
    check_choice("SVM", name, SVM_NAMES)
    return SVM_NAMES.index(name)


def chosen_svm(focus: Focus) -> int | None:
    return SVM_NAMES.index(focus.choice) if focus.choice in SVM_NAMES else None


def svm_note(focus: Focus, svm: int | None) -> str:
    """Names the update that every MKB view shows: the one whose model scored the frame."""
    dropped = svm is not None and not focus.of(MkbInternals).model.betas[svm]
    return PAPER.update_note(focus) + " **It did not select this SVM.**" * dropped


def lac_note(focus: Focus) -> str:
    settings = focus.of(MkbInternals).model.settings
    if not settings.lac:
        return " LAC is off in this run."
    return f" A is Eq. 9, raised to start at {settings.lac_floor:g}." * bool(settings.lac_floor)


def new_models(run: Run) -> list[int]:
    """The first frame that each update's model scored."""
    after = (frame + (not run.recipe.box_at(frame)) for frame in frames_with(run, Event.UPDATE))
    return [frame for frame in after if frame < len(run)]
