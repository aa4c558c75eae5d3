"""The shared views, layers and steps of the diagram, bound to one tracker."""

from functools import partial

from tracking.explanations.parts import memory, motion, movement, particles, recovery, sizing, stages
from tracking.explanations.parts.common import Paper, having, searched
from tracking.explanations.swarm import WEIGHT_BAR
from tracking.figures.inspection.explanation import LayerKind, View
from tracking.figures.inspection.panel import Card, Focus

LAYERS = {
    "particles": LayerKind("Particles", particles.particle_shapes, WEIGHT_BAR),
    "score": LayerKind("Score", lambda focus: [particles.score_heatmap(focus)]),
}


def search_views(paper: Paper) -> dict[str, View]:
    return {
        "stages": View("One frame in slow motion", partial(stages.stages_panel, paper)),
        "motion": View("Where it expects the target", motion.motion_panel, having("motion_model")),
        "particles": View("Particles and their weights", partial(particles.particles_panel, paper), pointed=True),
        "scores": View("Score map, and its last change", partial(particles.scores_panel, paper)),
    }


LATER_VIEWS = {
    "size": View("The box's size", sizing.size_panel, having("sizing")),
    "outline": View("The box's sides", sizing.outline_panel, having("outline")),
    "memory": View("Memory and confidence", memory.memory_panel),
    "movement": View("What moves against the background", movement.movement_panel),
    "recovery": View("Drift test and recovery", recovery.recovery_panel),
    "scan": View("The scan for a lost target", memory.scan_panel, having("redetection")),
}


def cards_before(focus: Focus) -> list[Card]:
    return [motion.motion_card(focus)] if searched(focus).model.settings.motion_model else []


def cards_after(focus: Focus, recovery_source: str) -> list[Card]:
    """Those of the parts that act on the search's find."""
    settings, cards = searched(focus).model.settings, []
    if settings.sizing or settings.outline:
        cards.append(sizing.size_card(focus, "size" if settings.sizing else "outline"))
    if settings.recovery:
        cards.append(memory.check_card(focus, "recovery", recovery_source))
    return cards
