"""The parameters that both papers' trackers have. Most are switches that add a part."""

from dataclasses import dataclass

from tracking.trackers.parameters import Parameters, Value, parameter

SIZES = "target sizes"
"""Distances are relative to the square root of the box's area, so that one value suits every clip."""

USUAL = "× usual score"


# fmt: off
@dataclass(frozen=True)
class PartParameters(Parameters):
    search: str = parameter(
        "refined", choices=("gaussian", "refined"), group="Search", advanced=True,
        help="The papers' one pass of Gaussian particles, or an even pass whose best peaks are then refined.",
    )
    particles: int = parameter(
        96, low=10, high=2000, symbol="D", group="Search",
        help="Candidate boxes in each frame's first pass. More miss less and cost more.",
    )
    reach: float = parameter(
        0.9, low=0.1, high=3.0, unit=SIZES, group="Search",
        help="How far from the expected place particles are drawn. Raise it for fast motion.",
    )
    scale_step: float = parameter(
        0.025, low=0.0, high=0.2, unit="share per frame", symbol="s", group="Shape", advanced=True,
        help="Step between the sizes that particles or the template try.",
    )
    rotation_step: float = parameter(
        0.0, low=0.0, high=10.0, unit="degrees per frame", symbol="θ", group="Shape", advanced=True,
        part="search=gaussian", help="Spread of the particles' angles.",
    )
    motion_model: bool = parameter(
        True, group="Motion", advanced=True,
        help="Search ahead of the recent velocity, prefer near boxes, and follow the camera's jerks by optical flow.",
    )
    motion_prior: float = parameter(
        0.5, low=0.0, high=2.0, unit=USUAL, group="Motion", advanced=True, part="motion_model",
        help="The most that a particle loses for lying far from the expected place. Higher resists look-alikes.",
    )
    sizing: bool = parameter(
        True, group="Shape", advanced=True,
        help="Resize the box as the points inside it spread, and to match a template of the target.",
    )
    outline: bool = parameter(
        True, group="Shape", advanced=True,
        help="Move each side of the box toward the target's outline in the object map.",
    )
    outline_rate: float = parameter(
        0.04, low=0.0, high=1.0, unit="share per frame", group="Shape", advanced=True, part="outline",
        help="How far the learned box moves toward the outline. Higher follows a changing shape, and strays more.",
    )
    learning: bool = parameter(
        True, group="Learning",
        help="Learn from each new frame. Off freezes the model as it is.",
    )
    hard_negatives: bool = parameter(
        True, group="Learning", advanced=True,
        help="Learn the best-scoring wrong particles as negatives, in place of the paper's fixed places.",
    )
    mirrored: bool = parameter(
        True, group="Learning", advanced=True,
        help="Also learn the target's mirror image, so that it is still known when it turns.",
    )
    recovery: bool = parameter(
        True, group="Recovery",
        help="When the drift test fires, stop learning and search a wider region.",
    )
    lost_below: float = parameter(
        0.4, low=0.0, high=1.5, unit=USUAL, group="Recovery", advanced=True,
        help="A frame that scores lower is reported as lost.",
    )
    redetection: bool = parameter(
        True, group="Recovery", advanced=True, part="recovery",
        help="While in doubt, look far around for what a protected memory knows as the target.",
    )


# fmt: on

PAPER_PARTS: dict[str, Value] = {
    "search": "gaussian",
    "motion_model": False,
    "sizing": False,
    "outline": False,
    "hard_negatives": False,
    "mirrored": False,
    "redetection": False,
}
"""Neither paper has any of the additions."""
