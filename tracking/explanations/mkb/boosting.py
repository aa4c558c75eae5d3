"""Algorithm 1, round by round."""

import numpy as np
import plotly.graph_objects as go

from tracking.explanations.mkb.names import SVM_COLORS, SVM_TITLES
from tracking.explanations.mkb.samples import sample_tiles
from tracking.figures import style
from tracking.figures.inspection.board import HEIGHT, Board, aspect_of, key
from tracking.figures.inspection.panel import Focus, Panel, check_choice, frames_with, internals_of
from tracking.runs import Run
from tracking.trackers.mkb.parameters import SVM_NAMES
from tracking.trackers.mkb.tracker import MkbInternals
from tracking.trackers.mkb.training import Training
from tracking.trackers.protocol import Event

HEAVIEST = 32


def update_frames(run: Run) -> list[int]:
    return frames_with(run, Event.UPDATE, Event.UPDATE_REJECTED)


def latest_training(run: Run, frame: int) -> tuple[MkbInternals, Training]:
    frame = internals_of(run, frame, MkbInternals).index
    internals = internals_of(run, max(update for update in update_frames(run) if update <= frame), MkbInternals)
    assert internals.training
    return internals, internals.training


def boosting_round(run: Run, frame: int, number: int = 1) -> go.Figure:
    """One round, counted from 1, of the latest update up to this frame."""
    internals, training = latest_training(run, frame)
    board, samples, aspect = Board(), training.samples, aspect_of(internals.box)
    if not training.rounds:
        title = "<b>No SVM could tell these samples apart</b>"
        board.sheet((0, 0, 640, HEIGHT), title).tiles(sample_tiles(samples), aspect)
        return board.figure({"frame": samples.frames, "label": samples.labels})
    check_choice("round", number, range(1, len(training.rounds) + 1))
    now = training.rounds[number - 1]
    taken = {each.pick: position for position, each in enumerate(training.rounds[: number - 1], 1)}

    labels = [f"taken in round {taken[svm]}" if svm in taken else f"{now.errors[svm]:.3f}" for svm in range(12)]
    labels[now.pick] = f"<b>{labels[now.pick]}  ◀ picked</b>"
    errors = {"type": "bar", "orientation": "h", "x": now.errors, "y": SVM_TITLES, "hoverinfo": "x+y"}
    errors["marker"] = {"color": SVM_COLORS, "opacity": [0.15 if svm in taken else 1 for svm in range(12)]}
    widest = max(float(now.errors.max()), 0.01)
    words = {"x": np.where([svm in taken for svm in range(12)], 0, now.errors) + widest / 30, "y": SVM_TITLES}
    words |= {"text": labels, "mode": "text", "textposition": "middle right", "hoverinfo": "skip", "cliponaxis": False}
    x, y = {"range": (0, 1.5 * widest), "visible": False}, {"range": (11.6, -0.6), "dtick": 1, "showgrid": False}
    board.plot((0, 0, 290, 330), f"<b>Error ε in round {number}</b>", errors, words, x=x, y=y, left=96)

    rounds = np.arange(1, len(training.rounds) + 1)
    betas = {"type": "bar", "x": rounds, "y": [each.beta for each in training.rounds], "customdata": rounds.astype(str)}
    betas["marker"] = {
        "color": [SVM_COLORS[each.pick] for each in training.rounds],
        "opacity": np.where(rounds == number, 1, 0.35),
    }
    betas |= {"hovertext": [SVM_TITLES[each.pick] for each in training.rounds], "hoverinfo": "y+text"}
    board.plot((0, 338, 290, HEIGHT - 338), "<b>β of each round's pick</b>", betas, x={"dtick": 1}, left=36)

    weights = now.sample_weights
    heaviest = np.argsort(-weights, kind="stable")[:HEAVIEST]
    title = "<b>Heaviest samples</b>   " + key(("target", style.OBJECT), ("background", style.BACKGROUND))
    board.sheet((304, 0, 336, HEIGHT), title).tiles(sample_tiles(samples[heaviest], weights[heaviest]), aspect)
    return board.figure(
        {
            "quantity": ["error"] * 12 + ["beta"] + ["sample weight"] * len(samples),
            "of": [
                *SVM_NAMES,
                SVM_NAMES[now.pick],
                *map("{:+.0f} from frame {}".format, samples.labels, samples.frames),
            ],
            "value": [*now.errors, now.beta, *weights],
        }
    )


def boosting_panel(focus: Focus) -> Panel:
    internals, training = latest_training(focus.run, focus.frame)
    options = {str(number): str(number) for number in range(1, len(training.rounds) + 1)}
    number = int(focus.chosen(options) or 1)
    if training.rounds:
        now, floor = training.rounds[number - 1], internals.model.settings.error_floor
        error = now.errors[now.pick]
        counted = rf" \text{{, counted as }} {floor:g}" if error < floor else ""
        equation = (
            rf"\varepsilon_{{{number}}} = {error:.3f}{counted}, \quad \beta_{{{number}}} = "
            rf"\tfrac12 \ln \tfrac{{1 - \varepsilon}}{{\varepsilon}} = {now.beta:.2f}"
        )
    else:
        equation = r"\varepsilon \ge 0.5 \text{ for every SVM, so no } \beta > 0 \text{, and the old classifier stays}"
    return Panel(
        "Each round picks the SVM with the least weighted error, and then makes the samples that it got wrong "
        "heavier (the bars under the patches) for the next round.",
        equation,
        boosting_round(focus.run, focus.frame, number),
        note=f"Update at frame {internals.index}",
        options=options,
        stops=update_frames(focus.run),
    )
