"""Every view, in the order of the Inspect page's tabs."""

from collections.abc import Callable
from dataclasses import dataclass

from tracking.figures.inspection import particles, probe, recovery, stages, timelines
from tracking.figures.inspection.mkb import boosting, features, locality, samples, svms
from tracking.figures.inspection.panel import Focus, Panel
from tracking.figures.inspection.wmil import bags, clusters, haar, selection, superpixels
from tracking.runs import Run
from tracking.trackers.threads import one_thread

PAPERS = ("mkb", "wmil")


@dataclass(frozen=True)
class View:
    title: str
    families: tuple[str, ...]
    """The trackers that have it, with their variants."""
    build: Callable[[Focus], Panel]

    def panel(self, focus: Focus) -> Panel:
        with one_thread():  # As the tracker itself runs, so that its numbers come out the same.
            return self.build(focus)


VIEWS = {
    "stages": View("Stages", PAPERS, stages.stages_panel),
    "particles": View("Particles", (*PAPERS, "pf"), particles.particles_panel),
    "features": View("Features", ("mkb",), features.features_panel),
    "samples": View("Samples", ("mkb",), samples.samples_panel),
    "boosting": View("Boosting", ("mkb",), boosting.boosting_panel),
    "svms": View("SVMs", ("mkb",), svms.svms_panel),
    "lac": View("LAC", ("mkb",), locality.locality_panel),
    "superpixels": View("Superpixels", ("wmil",), superpixels.superpixels_panel),
    "clusters": View("Clusters", ("wmil",), clusters.clusters_panel),
    "bags": View("Bags", ("wmil",), bags.bags_panel),
    "selection": View("Selection", ("wmil",), selection.selection_panel),
    "haar": View("Haar", ("wmil",), haar.haar_panel),
    "probe": View("Probe", PAPERS, probe.probe_panel),
    "recovery": View("Recovery", PAPERS, recovery.recovery_panel),
}
SIGNALS = View("Signals", (), timelines.signals_panel)


def views_of(run: Run) -> dict[str, View]:
    family = run.recipe.entry.family
    views = {name: view for name, view in VIEWS.items() if family in view.families}
    return views if family in PAPERS else views | {"signals": SIGNALS}


def limits_of(run: Run) -> str:
    """What this run's tracker cannot show, and why. Empty for the papers' trackers."""
    entry = run.recipe.entry
    if entry.family in PAPERS:
        return ""
    if run.recipe.imported:
        return "An imported result holds only boxes. There is no model behind it to inspect or probe."
    if entry.family == "pf":
        return "PF compares colour histograms. It has particles, but no classifier, no probe and no test for drift."
    if entry.revision:
        return "TrackLens has no views of this tracker's internals. It shows the numbers that its steps report."
    return f"OpenCV keeps {entry.title}'s model to itself, so there are no scores, maps or samples to show or probe."
