"""Algorithm 1, round by round."""

from functools import lru_cache

import numpy as np
import plotly.graph_objects as go

from tracking.explanations.mkb import names
from tracking.explanations.mkb.names import PAPER, SVM_COLORS, SVM_TITLES
from tracking.explanations.mkb.samples import SIDES
from tracking.explanations.parts.common import side_color
from tracking.figures.inspection.board import HEIGHT, Board, aspect_of, patch
from tracking.figures.inspection.panel import Focus, Panel, check_choice
from tracking.figures.inspection.sheet import Tile
from tracking.figures.shapes import Json
from tracking.geometry import Frame
from tracking.runs import Run
from tracking.trackers.mkb.boosting import ERROR_FLOOR, Boosting
from tracking.trackers.mkb.parameters import SVM_NAMES
from tracking.trackers.mkb.tracker import MkbInternals

HEAVIEST = 10
_SVM_AXIS = {"range": (11.6, -0.6), "dtick": 1, "showgrid": False}


@lru_cache(maxsize=2048)
def _patch(run: Run, frame: int, pose: tuple[float, ...]) -> Frame:
    return patch(run.sequence[frame], np.array(pose), 40)


def _bars(values: np.ndarray, labels: list[str], widest: float, **options: object) -> list[Json]:
    """One for each SVM, with its label at its end."""
    bars = {"type": "bar", "orientation": "h", "x": values, "y": SVM_TITLES, "hoverinfo": "skip", **options}
    words = {"x": values + widest / 30, "y": SVM_TITLES, "text": labels, "mode": "text", "textposition": "middle right"}
    return [bars, words | {"hoverinfo": "skip", "cliponaxis": False}]


def boosting_round(run: Run, frame: int, number: int = 1) -> go.Figure:
    """One round, counted from 1, of the update whose model scored this frame."""
    internals, board, start = Focus(run, frame).of(MkbInternals), Board(), run.sequence.start
    boosting = internals.model.boosting
    check_choice("round", number, range(1, len(boosting.picks) + 1))
    errors, pick, weights = (each[number - 1] for each in (boosting.errors, boosting.picks, boosting.sample_weights))

    taken, widest = np.isin(np.arange(len(errors)), boosting.picks[: number - 1]), max(float(errors.max()), 0.01)
    labels = [f"{error:.3f}" + ", taken" * bool(gone) for error, gone in zip(errors, taken, strict=True)]
    labels[pick] = f"<b>{labels[pick]} ◀</b>"
    x = {"range": (0, 1.7 * widest), "visible": False}
    bars = _bars(errors, labels, widest, marker={"color": SVM_COLORS, "opacity": np.where(taken, 0.25, 1)})
    board.plot((0, 0, 350, 330), f"<b>Error ε in round {number}</b>, and its pick", *bars, x=x, y=_SVM_AXIS, left=104)
    _betas(board, boosting, number)

    trials, heaviest = boosting.trials, np.argsort(-weights, kind="stable")[:HEAVIEST]
    tiles = [
        Tile(
            _patch(run, int(trials.frames[at]), tuple(trials.poses[at])),
            side_color(trials.labels[at] > 0),
            f"from frame {start + trials.frames[at]}, weight {weights[at]:.3f}<br>the pick says "
            f"{trials.outputs[pick, at]:+.2f}",
            "✓" if trials.labels[at] * trials.outputs[pick, at] > 0 else "✗",
            weights[at] / weights.max(),
        )
        for at in heaviest
    ]
    title = f"<b>The heaviest of {len(weights)} boxes</b>, and whether the pick has them right   {SIDES}"
    board.sheet((0, 338, 640, HEIGHT - 338), title).tiles(tiles, aspect_of(internals.box))
    boxes = map("{:+.0f} from frame {}".format, trials.labels, start + trials.frames)
    return board.figure(
        {
            "quantity": ["error"] * 12 + ["beta"] * 12 + ["sample weight"] * len(weights),
            "of": [*SVM_NAMES, *SVM_NAMES, *boxes],
            "value": [*errors, *boosting.betas, *weights],
        }
    )


def _betas(board: Board, boosting: Boosting, number: int) -> None:
    rounds = dict(zip(boosting.picks.tolist(), range(1, len(boosting.picks) + 1), strict=True))
    labels = [f"{beta:.2f}, round {rounds[svm]}" if svm in rounds else "0" for svm, beta in enumerate(boosting.betas)]
    marker = {"color": SVM_COLORS, "opacity": [1 if rounds.get(svm) == number else 0.4 for svm in range(12)]}
    widest, choices = float(boosting.betas.max()), [str(rounds.get(svm, "")) for svm in range(12)]
    bars = _bars(boosting.betas, labels, widest, marker=marker, customdata=choices, hoverinfo="none")
    x, y = {"range": (0, 1.8 * widest), "visible": False}, _SVM_AXIS | {"showticklabels": False}
    board.plot((360, 0, 280, 330), "<b>β</b>, and the round that gave it", *bars, x=x, y=y, left=2)


def boosting_panel(focus: Focus) -> Panel:
    model = focus.of(MkbInternals).model
    boosting, stops = model.boosting, names.new_models(focus.run)
    reading = (
        "Each round takes the remaining SVM with the least weighted error, on boxes that it was not "
        "trained on, and makes the "
        "ones that it got wrong heavier for the next round."
    )
    if not (model.settings.boosting and len(boosting.picks)):
        why = "No SVM beat chance" if model.settings.boosting else "Boosting is off"
        return Panel(reading, note=f"{why}, so all have the same β. {PAPER.update_note(focus)}", stops=stops)
    options = {str(number): f"Round {number}" for number in range(1, len(boosting.picks) + 1)}
    number = int(focus.chosen(options))
    pick = boosting.picks[number - 1]
    error = boosting.errors[number - 1, pick]
    counted = rf" \text{{, counted as }} {ERROR_FLOOR:g}" * bool(error < ERROR_FLOOR)
    return Panel(
        reading,
        rf"\varepsilon = {error:.3f}{counted}, \quad \beta_\text{{{SVM_TITLES[pick]}}} = "
        rf"\tfrac12 \ln \tfrac{{1 - \varepsilon}}{{\varepsilon}} = {boosting.betas[pick]:.2f}",
        boosting_round(focus.run, focus.frame, number),
        note=PAPER.update_note(focus),
        options=options,
        stops=stops,
    )
