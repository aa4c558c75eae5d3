"""The views of MKB."""

import importlib

from tracking.explanations import parts
from tracking.explanations.mkb import boosting, features, locality, samples, svms
from tracking.explanations.mkb.experiments import EXPERIMENTS
from tracking.figures.inspection.explanation import Explanation, LayerKind, View

EXPLANATION = Explanation(
    views={
        **parts.VIEWS,
        "features": View("Features", features.features_panel),
        "samples": View("Samples", samples.samples_panel),
        "boosting": View("Boosting", boosting.boosting_panel),
        "svms": View("SVMs", svms.svms_panel),
        "lac": View("LAC", locality.locality_panel),
        "probe": View(
            "Probe",
            lambda focus: importlib.import_module("tracking.explanations.parts.probe").probe_panel(focus),
            pointed=True,
        ),
    },
    layers={**parts.LAYERS, "affinity": LayerKind("Affinity", locality.affinity_shapes, locality.AFFINITY_BAR)},
    experiments=EXPERIMENTS,
)
