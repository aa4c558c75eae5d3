"""Locality affinity over the search region: A(x), h(x), their product, and F with and without it."""

from dataclasses import dataclass

import numpy as np
import plotly.graph_objects as go

from tracking.explanations.mkb import names
from tracking.explanations.mkb.names import PAPER, SVM_COLORS, SVM_TITLES
from tracking.explanations.parts.common import Grid, result_pose
from tracking.figures import style
from tracking.figures.inspection.board import HEIGHT, Board, key
from tracking.figures.inspection.maps import GRID_SIDE, signed_bar
from tracking.figures.inspection.panel import Focus, Panel, truth_at
from tracking.figures.shapes import ColorBar, Heatmap, Json, Rect, Shape
from tracking.geometry import Box
from tracking.runs import Run
from tracking.trackers.mkb.parameters import SVM_NAMES
from tracking.trackers.mkb.tracker import MkbInternals
from tracking.trackers.parts.poses import Floats

AFFINITY_BAR = ColorBar(style.MAGNITUDE, 0, 1)


@dataclass(frozen=True)
class Locality:
    """Every SVM's answer at every place of a grid."""

    grid: Grid
    betas: Floats
    outputs: Floats
    """h(x), (12, places)."""
    affinities: Floats
    """A(x), (12, places)."""
    without_lac: Floats
    with_lac: Floats

    @classmethod
    def of(cls, internals: MkbInternals, side: int = GRID_SIDE) -> "Locality":
        grid = Grid.over(internals, side)
        scorer = grid.scorer(internals)
        responses = scorer.respond(grid.poses)
        plain, constrained = (scorer.weighted(responses, lac).sum(axis=1) for lac in (False, True))
        return cls(grid, internals.model.betas, responses.outputs, responses.affinities, plain, constrained)

    @property
    def mean_affinity(self) -> Floats:
        return self.betas @ self.affinities / self.betas.sum()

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
        bar = signed_bar(float(np.abs(self.outputs).max()))
        return {"A(x)": (affinities, AFFINITY_BAR), "h(x)": (outputs, bar), "A(x) · h(x)": (affinities * outputs, bar)}


def affinity_heatmap(focus: Focus, side: int = 19) -> Heatmap:
    locality = Locality.of(focus.of(MkbInternals), side)
    return locality.grid.heatmap(locality.mean_affinity, "mean A(x)", AFFINITY_BAR)


def lac_maps(run: Run, frame: int, svm: str | None = None) -> go.Figure:
    """A(x), h(x) and their product for one `svm`, such as "hog rbf". Without one, F with and without LAC."""
    internals = Focus(run, frame).of(MkbInternals)
    return _maps_figure(run, internals, Locality.of(internals), names.svm_index(svm))


def lac_by_svm(run: Run, frame: int) -> go.Figure:
    """A(x), h(x) and their product for every selected SVM, heaviest first."""
    return _every_figure(Locality.of(Focus(run, frame).of(MkbInternals)))


def _maps_figure(run: Run, internals: MkbInternals, locality: Locality, svm: int | None) -> go.Figure:
    board, grid, maps = Board(), locality.grid, locality.maps(svm)
    places = grid.places
    width, height = 216, 246
    centres: list[Shape] = [Rect(places.box, style.NEUTRAL, width=1)]
    if truth := truth_at(run, internals.index):
        centres.append(Rect(Box.around(*truth.center, *[places.box.w / 4] * 2), style.TRUTH, dashed=True))
    result = Rect(internals.box, style.OBJECT, angle=internals.step.angle)
    board.closeup(
        (0, 0, width, height),
        "<b>Region</b>   " + key(("true centre", style.TRUTH)) * bool(truth),
        internals.frame,
        places.box,
        [result, *centres],
    )
    corners = (width + 10, 0), (0, height), (width + 10, height)
    for (x, y), (title, (values, bar)) in zip(corners, maps.items(), strict=True):
        sheet = board.sheet((x, y, width, height), f"<b>{title}</b>", places.box)
        sheet.draw([grid.heatmap(values, title, bar), *centres])
    _, (before_title, (before, bar)), (after_title, (after, _)) = maps.items()
    board.color_bar(2 * width + 26, 26, 180, AFFINITY_BAR, "affinity")
    board.color_bar(2 * width + 26, 66, 180, bar, "score")

    # The row of the grid through the peak shows how much LAC changes, which colours alone do not.
    x, y = grid.poses[:, :2].T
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
    board, selected, grid = Board(), _selected(locality), locality.grid
    sheet = board.sheet((0, 0, 640, HEIGHT - 30))
    data: dict[str, Floats] = {"x": grid.poses[:, 0], "y": grid.poses[:, 1]}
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
            sheet.picture(grid.heatmap(values, title, bar).rgba(), box)
            sheet.spot(*box.center, f"{title} of {SVM_TITLES[svm]}: {values.min():.2f} to {values.max():.2f}")
            data[f"{SVM_NAMES[svm]} {title}"] = values
    board.color_bar(0, HEIGHT - 28, 300, AFFINITY_BAR, "left: A(x)")
    board.color_bar(330, HEIGHT - 28, 300, bar, "middle: h(x), right: A · h")
    return board.figure(data)


_READING = (
    "Each point stands for a box centred there: the affinity A(x) turns an SVM's vote h(x) down where the box is about "
    "as far from the target's samples as from the background's."
)


def _sums(internals: MkbInternals) -> str:
    scorer = internals.scorer_of(result_pose(internals))
    responses = scorer.respond(result_pose(internals)[None])
    plain, constrained = (scorer.weighted(responses, lac).sum() for lac in (False, True))
    return (
        rf"\text{{At the result: }} \sum_l \beta_l A_l h_l = {constrained:+.2f}, \quad \sum_l \beta_l h_l "
        rf"= {plain:+.2f}"
    )


def every_panel(focus: Focus) -> Panel:
    return Panel(
        _READING,
        _sums(focus.of(MkbInternals)),
        lac_by_svm(focus.run, focus.frame),
        note=PAPER.update_note(focus) + names.lac_note(focus),
        stops=names.new_models(focus.run),
    )


def locality_panel(focus: Focus) -> Panel:
    internals, svm = focus.of(MkbInternals), names.chosen_svm(focus)
    locality, model, equation = Locality.of(internals), internals.model, _sums(internals)
    if svm is not None:
        responses = internals.scorer_of(result_pose(internals)).respond(result_pose(internals)[None])
        affinity, output = responses.affinities[svm, 0], responses.outputs[svm, 0]
        equation = (
            rf"\text{{At the result: }} \beta \cdot A \cdot h = {model.betas[svm]:.2f} \cdot {affinity:.2f} \cdot "
            rf"{output:.2f} = {model.betas[svm] * affinity * output:+.2f}"
        )
    title, (values, bar) = list(locality.maps(svm).items())[2 if model.settings.lac else 1]
    return Panel(
        _READING,
        equation,
        _maps_figure(focus.run, internals, locality, svm),
        map=locality.grid.heatmap(values, title if svm is None else f"{title} of {SVM_TITLES[svm]}", bar),
        note=names.svm_note(focus, svm) + names.lac_note(focus),
        options=names.svm_options(model, "All SVMs"),
        stops=names.new_models(focus.run),
    )
