"""The views of WMIL."""

import importlib
from functools import partial

from tracking.explanations import parts
from tracking.explanations.wmil import bags, clusters, haar, selection, superpixels
from tracking.explanations.wmil.experiments import EXPERIMENTS
from tracking.figures.inspection.explanation import Explanation, LayerKind, View

EXPLANATION = Explanation(
    views={
        **parts.VIEWS,
        "superpixels": View("Superpixels", superpixels.superpixels_panel),
        "clusters": View("Clusters", clusters.clusters_panel),
        "bags": View("Bags", bags.bags_panel),
        "selection": View("Selection", selection.selection_panel),
        "haar": View("Haar", haar.haar_panel),
        "probe": View(
            "Probe",
            lambda focus: importlib.import_module("tracking.explanations.parts.probe").probe_panel(focus),
            pointed=True,
        ),
    },
    layers={
        **parts.LAYERS,
        "superpixels": LayerKind("Superpixels", partial(superpixels.map_shapes, "boundaries")),
        "confidence": LayerKind(
            "Confidence", partial(superpixels.map_shapes, "confidence"), superpixels.CONFIDENCE_BAR
        ),
    },
    experiments=EXPERIMENTS,
)
