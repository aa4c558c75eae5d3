"""MKB's own views, and its diagram, which follows Algorithm 2."""

from collections.abc import Sequence

import numpy as np

from tracking.explanations.mkb import boosting, features, locality, samples, svms, toy
from tracking.explanations.mkb.experiments import EXPERIMENTS
from tracking.explanations.mkb.names import PAPER, SVM_COLORS, SVM_TICKS, SVM_TITLES
from tracking.explanations.parts import assembly, live, probe, sizing
from tracking.explanations.parts.common import having
from tracking.explanations.parts.stages import stage_card
from tracking.figures.inspection.board import HEIGHT, Board
from tracking.figures.inspection.diagram import bars, chart_card
from tracking.figures.inspection.explanation import Explanation, Gauge, LayerKind, Live, View
from tracking.figures.inspection.maps import translucent
from tracking.figures.inspection.panel import Card, Focus, Panel
from tracking.figures.inspection.probe import HEAD_HEIGHT, Contender
from tracking.trackers.mkb.parameters import SVM_NAMES
from tracking.trackers.mkb.tracker import MkbInternals
from tracking.trackers.parts.poses import Floats


def cards(focus: Focus) -> list[Card]:
    internals = focus.of(MkbInternals)
    model, affinity = internals.model, locality.affinity_heatmap(focus, 13)
    heaviest, waiting = int(model.betas.argmax()), len(internals.learned.queue)
    retrained = internals.learned.updated_on == focus.frame
    return [
        *assembly.cards_before(focus),
        stage_card(PAPER, focus, "sample", "Sample", "Eq. 11"),
        features.features_card(focus),
        chart_card(
            "Ask the SVMs",
            f"{SVM_TITLES[heaviest]} leads, β {model.betas[heaviest]:.2f}",
            "svms",
            bars(model.betas, SVM_COLORS),
            "Eq. 5",
        ),
        Card(
            "Trust clear votes",
            f"affinity {np.nanmin(affinity.values):.2f} to {np.nanmax(affinity.values):.2f}"
            if model.settings.lac
            else "LAC is off",
            "lac",
            affinity.box,
            [translucent(affinity, 0.8)],
            "LAC, Eq. 9, 10",
            idle=not model.settings.lac,
        ),
        stage_card(PAPER, focus, "score", "Score", "Eq. 8"),
        stage_card(PAPER, focus, "choose", "Choose", "Eq. 12"),
        *assembly.cards_after(focus, "added"),
        stage_card(PAPER, focus, "learn", "Queue examples", "Algorithm 2, step 4"),
        chart_card(
            "Retrain, boost",
            "new β for the next frame"
            if retrained
            else f"queue at {waiting} of {model.settings.update_interval} frames",
            "boosting",
            bars(internals.learned.betas, SVM_COLORS),
            "Algorithm 1, Eq. 6",
            idle=not retrained,
        ),
    ]


def _by_svm(board: Board, boxes: Sequence[Contender], terms: Floats) -> None:
    traces = (
        {"type": "bar", "y": row, "marker": {"color": each.color}, **probe.hover(each, SVM_NAMES)}
        for each, row in zip(boxes, terms, strict=True)
    )
    board.plot(
        (0, HEAD_HEIGHT, 640, HEIGHT - HEAD_HEIGHT - 22), "<b>Each SVM's part of the score</b>", *traces, x=SVM_TICKS
    )


def probe_panel(focus: Focus) -> Panel:
    internals, boxes = focus.of(MkbInternals), probe.contenders(focus)
    sums = " ".join(f"{part:+.2f}" for part in internals.probe(boxes[:2][-1].box).parts.reshape(3, -1).sum(axis=1))
    terms = r"\sum_l \beta_l " + "A_l " * internals.model.settings.lac + f"h_l = {sums}"
    return probe.probe_panel(
        PAPER, focus, boxes, probe.terms_figure(focus, boxes, _by_svm), "its bars add up to its score", terms
    )


def live_frame(internals: MkbInternals) -> Live:
    betas = list(map(Gauge, SVM_TITLES, internals.model.betas, SVM_COLORS))
    return Live(live.score_map(internals), live.reaches(internals), "Each SVM's weight, β", betas)


EXPLANATION = Explanation(
    views={
        **assembly.search_views(PAPER),
        "features": View("What the SVMs see", features.features_panel),
        "objects": View("The target's colours", sizing.object_panel, having("object_map")),
        "svms": View("Which SVMs count (β)", svms.svms_panel, chooses="svm"),
        "lac": View("Locality affinity (LAC)", locality.locality_panel, chooses="svm"),
        "affinities": View("LAC, SVM by SVM", locality.every_panel),
        "space": View("An SVM's feature space", samples.space_panel, chooses="svm"),
        "probe": View("Probe any box", probe_panel, pointed=True),
        **assembly.LATER_VIEWS,
        "queue": View("Examples in the queue", samples.queue_panel),
        "samples": View("Support vectors", samples.vectors_panel, chooses="svm"),
        "boosting": View("Boosting, round by round", boosting.boosting_panel),
    },
    layers={
        **assembly.LAYERS,
        "affinity": LayerKind("Affinity", lambda focus: [locality.affinity_heatmap(focus)], locality.AFFINITY_BAR),
    },
    diagram=cards,
    experiments=EXPERIMENTS,
    toys={"boosting": toy.TOY},
    live=live_frame,
)
