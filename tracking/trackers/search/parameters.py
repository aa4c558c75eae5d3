"""The parameters that both papers' trackers have."""

from dataclasses import dataclass

from tracking.trackers.parameters import Parameters, parameter

SIZES = "target sizes"
"""Distances are relative to the square root of the box's area, so that one value suits every clip."""

USUAL = "× usual score"


# fmt: off
@dataclass(frozen=True)
class SearchParameters(Parameters):
    particles: int = parameter(
        320, low=10, high=2000, symbol="D", group="Search",
        help="Candidate boxes tried in each frame's wide pass. More miss less and cost more.",
    )
    reach: float = parameter(
        1.0, low=0.1, high=3.0, unit=SIZES, group="Search",
        help="How far from the expected place particles are drawn. Raise it for fast motion.",
    )
    even_spread: bool = parameter(
        True, group="Search", advanced=True, off=False,
        help="Spread the particles evenly, with no gaps, instead of drawing them from a Gaussian.",
    )
    motion_prior: float = parameter(
        0.5, low=0.0, high=2.0, unit=USUAL, group="Search", off=0.0,
        help="The most that a particle loses for lying far from the expected place. Higher resists look-alikes.",
    )
    momentum: float = parameter(
        0.35, low=0.0, high=1.0, group="Search", advanced=True, off=0.0,
        help="Share of the recent velocity by which the search moves ahead.",
    )
    flow_below: float = parameter(
        0.8, low=0.0, high=1.5, unit=USUAL, group="Search", advanced=True, off=0.0,
        help="If a frame scores lower, also search where optical flow has carried the box, as after a camera's jerk.",
    )
    refined_peaks: int = parameter(
        3, low=0, high=10, group="Search", advanced=True, off=0,
        help="Peaks of the wide pass that finer passes look into. At 0, one pass samples place and shape together.",
    )
    temperature: float = parameter(
        0.03, low=0.0, high=2.0, unit=USUAL, group="Search", advanced=True,
        help="Softness of the particle weights exp(score / temperature). At 0 the best particle wins alone.",
    )
    scale_step: float = parameter(
        0.025, low=0.0, high=0.2, unit="share per frame", symbol="s", group="Shape",
        help="Step between the sizes tried. At 0 the box keeps its size.",
    )
    aspect_step: float = parameter(
        0.015, low=0.0, high=0.2, unit="share per frame", group="Shape", off=0.0,
        help="Step between the width-to-height ratios tried. At 0 the box keeps its proportions.",
    )
    resize_cost: float = parameter(
        0.012, low=0.0, high=0.2, unit=USUAL, group="Shape", advanced=True, off=0.0,
        help="What a shape loses for each step away from the current one, so that noise does not resize the box.",
    )
    size_pull: float = parameter(
        0.004, low=0.0, high=0.1, unit="share per frame", group="Shape", advanced=True, off=0.0,
        help="How far each frame draws the box back toward its first size, against a slow drift in size.",
    )
    rotation_step: float = parameter(
        0.0, low=0.0, high=10.0, unit="degrees per frame", symbol="θ", group="Shape",
        help="Step between the angles tried. At 0 the box stays upright.",
    )
    resolution: int = parameter(
        40, low=16, high=96, unit="pixels", group="Features", advanced=True, fixed=True,
        help="The target is resampled to about this many pixels a side, whatever its size in the clip.",
    )
    context: float = parameter(
        0.15, low=0.0, high=1.0, unit=SIZES, group="Features", advanced=True, fixed=True, off=0.0,
        help="Extra width and height that the features see, so that they include the target's outline.",
    )
    learning: bool = parameter(
        True, group="Learning",
        help="Learn from each new frame. Off freezes the model as it is.",
    )
    pause_below: float = parameter(
        0.5, low=0.0, high=1.5, unit=USUAL, group="Learning", off=0.0,
        help="Learn nothing from a frame that scores lower. Higher keeps occluders out, and adapts less.",
    )
    hard_overlap: float = parameter(
        0.4, low=0.05, high=0.7, group="Learning", advanced=True,
        help="A box may serve as a negative only if it overlaps the target by less than this.",
    )
    recovery: bool = parameter(
        True, group="Recovery", off=False,
        help="When the drift test fires, hold the box, stop learning and search a wider region.",
    )
    recovery_reach: float = parameter(
        2.5, low=1.0, high=6.0, unit=SIZES, group="Recovery",
        help="How far the widened search looks.",
    )
    roam_after: int = parameter(
        6, low=0, high=300, unit="frames", group="Recovery", off=0,
        help="When lost for this long, search the whole picture, a part on every second frame. At 0, never.",
    )
    clear_lead: float = parameter(
        1.0, low=0.05, high=5.0, group="Recovery", advanced=True,
        help="How far above its best rival a target in clear view scores. It scales the confidence, not the box.",
    )
    uncertain_below: float = parameter(
        0.65, low=0.0, high=1.5, unit=USUAL, group="Recovery", advanced=True,
        help="A frame that scores lower is reported as uncertain.",
    )
    lost_below: float = parameter(
        0.45, low=0.0, high=1.5, unit=USUAL, group="Recovery",
        help="A frame that scores lower is reported as lost, and starts recovery.",
    )
    found_above: float = parameter(
        0.7, low=0.0, high=1.5, unit=USUAL, group="Recovery", advanced=True,
        help="What a distant box must score to be taken for the lost target. A near one needs less.",
    )
    found_lead: float = parameter(
        0.25, low=0.0, high=1.0, unit=USUAL, group="Recovery", advanced=True, off=0.0,
        help="How far a distant box must also score above its best rival. Clutter scores well in many places at once.",
    )
    follow_above: float = parameter(
        0.25, low=0.0, high=1.5, unit=USUAL, group="Recovery", advanced=True, off=1.5,
        help="While lost, still follow a nearby match that scores higher, without learning from it.",
    )
    recheck_frames: int = parameter(
        21, low=0, high=99, unit="frames", group="Recovery", advanced=True, off=0,
        help="After an uncertain frame, search the wider region on every third frame for this long.",
    )


# fmt: on
