"""Views of the parts that trackers share."""

from tracking.explanations.parts import particles, recovery, stages
from tracking.figures.inspection.explanation import LayerKind, View

VIEWS = {
    "stages": View("Stages", stages.stages_panel),
    "particles": View("Particles", particles.particles_panel),
    "recovery": View("Recovery", recovery.recovery_panel),
}
LAYERS = {"particles": LayerKind("Particles", particles.particle_shapes, particles.WEIGHT_BAR)}
