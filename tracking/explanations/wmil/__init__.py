"""WMIL's own views, and its diagram, which follows the paper's sections 2.1 to 2.5."""

from dataclasses import replace
from functools import partial

import numpy as np

from tracking.explanations.parts import assembly, live
from tracking.explanations.parts.common import Grid, having, upright
from tracking.explanations.parts.stages import stage_card
from tracking.explanations.wmil import bags, clusters, haar, probe, selection, superpixels, toy
from tracking.explanations.wmil.bags import PAPER
from tracking.explanations.wmil.experiments import EXPERIMENTS
from tracking.figures.inspection.explanation import Explanation, Gauge, LayerKind, Live, View
from tracking.figures.inspection.maps import heatmap
from tracking.figures.inspection.panel import Card, Focus
from tracking.trackers.wmil.tracker import WmilInternals

_SEGMENTED = having("superpixels")


def cards(focus: Focus) -> list[Card]:
    internals, mapping, clustering = focus.of(WmilInternals), [], []
    if internals.model.clusters:
        segments = superpixels.Segments.on(focus, 3)
        count, share = np.count_nonzero(segments.mapped.superpixels.areas), np.mean(segments.mapped.pixels > 0)
        mapping = [
            Card(
                "Segment",
                f"{count} superpixels",
                "superpixels",
                segments.box,
                [segments.picture("boundaries")],
                "Section 2.2",
                "boundaries",
            ),
            Card(
                "Map",
                f"{share:.0%} looks like the target",
                "superpixels",
                segments.box,
                [segments.picture("confidence", 225)],
                "Eq. 2",
            ),
        ]
        clustering = [clusters.clusters_card(focus)]
    bag = stage_card(PAPER, focus, "learn", "Weight the bags", "Eq. 3 to 6")
    own_test = internals.model.settings.drift_test == "posterior"
    return [
        *assembly.cards_before(focus),
        *mapping,
        stage_card(PAPER, focus, "sample", "Sample", "Section 2.1"),
        haar.haar_card(focus),
        stage_card(
            PAPER, focus, "score", "Score", "Eq. 8" if PAPER.symbol(internals) == "H_K" else "Eq. 8, and the map"
        ),
        stage_card(PAPER, focus, "choose", "Choose", "Section 2.1"),
        *assembly.cards_after(focus, "Section 2.4" if own_test else "added"),
        replace(bag, view="bags", choice=""),
        selection.selection_card(focus),
        *clustering,
    ]


def live_frame(internals: WmilInternals) -> Live:
    signals = internals.location.chosen.signals._asdict()
    gauges = [Gauge(name.replace("_", " ").capitalize(), value) for name, value in signals.items()]
    if mapped := Grid.over(internals, 2).scorer(internals).confidence_map:  # At full reach, so that it keeps its size.
        shown = heatmap(*upright(mapped.pixels, mapped.region, np.nan), "confidence", superpixels.CONFIDENCE_BAR)
    else:
        shown = live.score_map(internals)
    return Live(shown, live.reaches(internals), "Signs of the target", gauges)


EXPLANATION = Explanation(
    views={
        "superpixels": View("Superpixels and their map", superpixels.superpixels_panel, _SEGMENTED, pointed=True),
        **assembly.search_views(PAPER),
        "haar": View("The features that vote (Haar)", haar.haar_panel),
        "probe": View("Probe any box", probe.probe_panel, pointed=True),
        **assembly.LATER_VIEWS,
        "bags": View("Bags of examples", bags.bags_panel),
        "selection": View("Selecting the features", selection.selection_panel),
        "clusters": View("Clusters of superpixels", clusters.clusters_panel, _SEGMENTED),
    },
    layers={
        "particles": assembly.LAYERS["particles"],
        "superpixels": LayerKind("Superpixels", partial(superpixels.map_shapes, "boundaries"), applies=_SEGMENTED),
        "score": assembly.LAYERS["score"],
        "confidence": LayerKind(
            "Confidence", partial(superpixels.map_shapes, "confidence"), superpixels.CONFIDENCE_BAR, _SEGMENTED
        ),
    },
    diagram=cards,
    experiments=EXPERIMENTS,
    toys={"bags": toy.TOY},
    live=live_frame,
)
