"""Locality affinity over the search region: A(x), h(x), their product, and F with and without it."""

from dataclasses import dataclass

import numpy as np
import plotly.graph_objects as go

from tracking.explanations.mkb.names import SVM_COLORS, SVM_TITLES
from tracking.explanations.parts.maps import GRID_SIDE, Places, signed_bar, translucent
from tracking.figures import style
from tracking.figures.inspection.board import HEIGHT, Board, key
from tracking.figures.inspection.panel import Focus, Panel, check_choice, internals_of, truth_at
from tracking.figures.shapes import ColorBar, Json, Rect, Shape
from tracking.geometry import Box
from tracking.runs import Run
from tracking.trackers.mkb.parameters import SVM_NAMES
from tracking.trackers.mkb.tracker import MkbInternals
from tracking.trackers.search.poses import Floats

AFFINITY_BAR = ColorBar(style.MAGNITUDE, 0, 1)


@dataclass(frozen=True)
class Locality:
    """Every SVM's answer at every place of a grid."""

    places: Places
    betas: Floats
    outputs: Floats
    """h(x), (12, places)."""
    affinities: Floats
    """A(x), (12, places)."""
    without_lac: Floats
    with_lac: Floats

    @classmethod
    def of(cls, internals: MkbInternals, side: int = GRID_SIDE) -> "Locality":
        places, view = Places.over(internals.search, side), internals.search.view
        responses = view.respond(places.poses)
        plain, constrained = (view.terms(responses, lac).sum(axis=1) for lac in (False, True))
        return cls(places, view.model.classifier.betas, responses.outputs, responses.affinities, plain, constrained)

    @property
    def mean_affinity(self) -> Floats:
        return self.betas @ self.affinities

    def maps(self, svm: int | None) -> dict[str, tuple[Floats, ColorBar]]:
        """Three maps by title, of one SVM or of them all."""
        if svm is None:
            bar = signed_bar(float(np.abs(self.without_lac).max()))
            return {
                "Mean A(x)": (self.mean_affinity, AFFINITY_BAR),
                "F without LAC": (self.without_lac, bar),
                "F with LAC": (self.with_lac, bar),
            }
        outputs, affinities = self.outputs[svm], self.affinities[svm]
        bar = signed_bar(float(np.abs(self.outputs[self.betas > 0]).max()))
        return {"A(x)": (affinities, AFFINITY_BAR), "h(x)": (outputs, bar), "A(x) · h(x)": (affinities * outputs, bar)}


def lac_maps(run: Run, frame: int, svm: str | None = None) -> go.Figure:
    """A(x), h(x) and their product for one `svm`, such as "hog rbf". Without one, F with and without LAC."""
    internals = internals_of(run, frame, MkbInternals)
    check_choice("SVM", svm or SVM_NAMES[0], SVM_NAMES)
    return _maps_figure(run, internals, Locality.of(internals), SVM_NAMES.index(svm) if svm else None)


def lac_by_svm(run: Run, frame: int) -> go.Figure:
    """A(x), h(x) and their product for every selected SVM, heaviest first."""
    return _every_figure(Locality.of(internals_of(run, frame, MkbInternals)))


def _maps_figure(run: Run, internals: MkbInternals, locality: Locality, svm: int | None) -> go.Figure:
    board, places, maps = Board(), locality.places, locality.maps(svm)
    width, height = 216, 246
    centres: list[Shape] = [Rect(places.box, style.NEUTRAL, width=1)]
    if truth := truth_at(run, internals.index):
        centres.append(Rect(Box.around(*truth.center, *[places.box.w / 4] * 2), style.TRUTH, dashed=True))
    result = Rect(internals.box, style.OBJECT, angle=internals.step.angle)
    board.closeup(
        (0, 0, width, height),
        "<b>Search region</b>   " + key(("true centre", style.TRUTH)) * bool(truth),
        internals.frame,
        places.box,
        [result, *centres],
    )
    corners = (width + 10, 0), (0, height), (width + 10, height)
    for (x, y), (title, (values, bar)) in zip(corners, maps.items(), strict=True):
        sheet = board.sheet((x, y, width, height), f"<b>{title}</b>", places.box)
        sheet.draw([places.heatmap(values, bar), *centres])
    _, (before_title, (before, bar)), (after_title, (after, _)) = maps.items()
    board.color_bar(2 * width + 26, 26, 180, AFFINITY_BAR, "affinity")
    board.color_bar(2 * width + 26, 66, 180, bar, "score")

    # The row of the grid through the peak shows how much LAC changes, which colours alone do not.
    x, y = places.poses[:, :2].T
    row = y == y[after.argmax()]
    lines = (
        {"x": x[row], "y": values[row], "mode": "lines", "line": {"color": color, "width": 3}, "name": name}
        for name, values, color in ((before_title, before, style.NEUTRAL), (after_title, after, style.ACCENT))
    )
    board.paper.write(2 * width + 26, 126, "<b>Across the peak</b>")
    title = key(("without", style.NEUTRAL), ("with LAC", style.ACCENT))
    axes: Json = {"x": {"title": "x (px)", "nticks": 4}, "y": {"zerolinecolor": style.NEUTRAL}}
    board.plot((2 * width + 26, 136, 640 - 2 * width - 26, HEIGHT - 152), title, *lines, left=36, **axes)
    return board.figure({"x": x, "y": y, **{title: values for title, (values, _) in maps.items()}})


def _selected(locality: Locality) -> list[int]:
    return [int(svm) for svm in np.argsort(-locality.betas, kind="stable") if locality.betas[svm]]


def _every_figure(locality: Locality) -> go.Figure:
    board, selected, places = Board(), _selected(locality), locality.places
    sheet = board.sheet((0, 0, 640, HEIGHT - 30))
    data: dict[str, Floats] = {"x": places.poses[:, 0], "y": places.poses[:, 1]}
    columns = 3 if len(selected) > 4 else 2 if len(selected) > 2 else 1
    rows = -(-len(selected) // columns)
    across, down = 640 / columns, (HEIGHT - 30) / rows
    side = min((across - 14) / 3, down - 26)
    for position, svm in enumerate(selected):
        x, y = position % columns * across, position // columns * min(down, side + 34)
        name = f'<b><span style="color:{SVM_COLORS[svm]}">{SVM_TITLES[svm]}</span></b>'
        sheet.write(x + 1, y + 10, f"{name}   β = {locality.betas[svm]:.2f}")
        for column, (title, (values, bar)) in enumerate(locality.maps(svm).items()):
            box = Box(x + column * (side + 2), y + 21, side, side)
            sheet.picture(places.heatmap(values, bar).rgba(), box)
            sheet.spot(
                *box.center, f"{title} of {SVM_TITLES[svm]}: {values.min():.2f} to {values.max():.2f}", SVM_NAMES[svm]
            )
            data[f"{SVM_NAMES[svm]} {title}"] = values
    board.color_bar(0, HEIGHT - 28, 300, AFFINITY_BAR, "left: A(x)")
    board.color_bar(330, HEIGHT - 28, 300, bar, "middle: h(x), right: A · h")
    return board.figure(data)


def locality_panel(focus: Focus) -> Panel:
    run = focus.run
    internals = internals_of(run, focus.frame, MkbInternals)
    locality = Locality.of(internals)
    options = {"all": "All SVMs combined", "each": "Each selected SVM"}
    options |= {SVM_NAMES[svm]: SVM_TITLES[svm] for svm in sorted(_selected(locality))}
    choice = focus.chosen(options)
    svm = SVM_NAMES.index(choice) if choice in SVM_NAMES else None
    view = internals.view_of(internals.pose)
    responses = view.respond(internals.pose[None])  # type: ignore[attr-defined]
    if svm is None:
        plain, constrained = (view.terms(responses, lac).sum() for lac in (False, True))  # type: ignore[attr-defined]
        equation = (
            rf"F(\text{{result}}) = \sum_l \beta_l A_l h_l = {constrained:+.2f}, \quad "
            rf"\text{{without LAC }} \sum_l \beta_l h_l = {plain:+.2f}"
        )
    else:
        affinity, output = responses.affinities[svm, 0], responses.outputs[svm, 0]
        floor, rule = internals.model.settings.lac_floor, r"1 - e^{-|\sigma|}"
        rule = f"{floor:g} + {1 - floor:g} ({rule})" if floor else rule
        if internals.model.settings.lac_agreement and np.isclose(affinity, floor):
            rule = r"\text{its floor, as the nearer mean contradicts } h"
        equation = (
            rf"A(\text{{result}}) = {rule} = {affinity:.2f}, \quad "
            rf"A \cdot h = {affinity:.2f} \cdot {output:.2f} = {affinity * output:+.2f}"
        )
    values, bar = list(locality.maps(svm).values())[2 if internals.model.settings.lac else 1]
    return Panel(
        "Each point stands for a box centred there: the affinity A(x) turns an SVM's vote h(x) down where the box "
        "is about as far from the target's samples as from the background's.",
        equation,
        _every_figure(locality) if choice == "each" else _maps_figure(run, internals, locality, svm),
        shapes=[translucent(locality.places.heatmap(values, bar))],
        note="" if internals.model.settings.lac else "LAC is off in this run, which follows F without it.",
        options=options,
    )


def affinity_shapes(focus: Focus) -> list[Shape]:
    locality = Locality.of(focus.of(MkbInternals), 19)
    return [locality.places.heatmap(locality.mean_affinity, AFFINITY_BAR)]
