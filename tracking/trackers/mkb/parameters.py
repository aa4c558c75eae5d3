"""MKB's parameters."""

from dataclasses import dataclass

from tracking.trackers.parameters import Value, parameter
from tracking.trackers.parts.parameters import PAPER_PARTS, PartParameters

FEATURES = ("colour", "hog", "sift")
KERNELS = ("linear", "polynomial", "rbf", "sigmoid")
SVM_NAMES = tuple(f"{feature} {kernel}" for feature in FEATURES for kernel in KERNELS)


# fmt: off
@dataclass(frozen=True)
class MkbParameters(PartParameters):
    lac: bool = parameter(
        True, symbol="A(x)", group="Boosting",
        help="Locality affinity constraints: trust an SVM less for a box that lies between its two classes.",
    )
    update_interval: int = parameter(
        3, low=1, high=50, unit="frames", symbol="T_u", group="Learning",
        help="Frames between retrainings. Lower adapts faster and drifts sooner.",
    )
    boosting: bool = parameter(
        True, symbol="β", group="Boosting", advanced=True,
        help="Weight the SVMs by Algorithm 1. Off gives them all the same β.",
    )
    rounds: int = parameter(
        10, low=1, high=12, symbol="L", group="Boosting", advanced=True, part="boosting",
        help="Boosting rounds. Each selects one more SVM.",
    )
    lac_floor: float = parameter(
        0.5, low=0.0, high=0.9, group="Boosting", advanced=True, part="lac",
        help="The least affinity. At 0, an SVM is blind halfway between its classes, where a changing target lies.",
    )
    features: str = parameter(
        "all", choices=("all", *FEATURES), symbol="f_n", group="Features", advanced=True,
        help="The features whose SVMs may be selected.",
    )
    kernels: str = parameter(
        "all", choices=("all", *KERNELS), symbol="K_m", group="Features", advanced=True,
        help="The kernels whose SVMs may be selected.",
    )
    fine_features: bool = parameter(
        True, group="Features", advanced=True, fixed=True,
        help="Finer grids that see a little beyond the box, and a grid of shades beside the colour histogram.",
    )
    object_map: bool = parameter(
        True, group="Features", advanced=True, fixed=True,
        help="Let the features see which colours are the target's, and favour gradients there.",
    )
    class_penalty: float = parameter(
        3.0, low=0.1, high=1000.0, symbol="C", group="Boosting", advanced=True,
        help="The most weight that each class can have in an SVM. Lower averages over more samples.",
    )
    forgetting: float = parameter(
        0.01, low=0.0, high=0.2, unit="per frame", group="Learning", advanced=True,
        help="How fast a sample's share of that weight fades with its age.",
    )
    budget: int = parameter(
        64, low=30, high=200, unit="samples", group="Learning", advanced=True,
        help="The most support vectors kept. The weakest go first.",
    )


# fmt: on

_STATED: dict[str, Value] = {
    "particles": 200,
    "recovery": False,
    "fine_features": False,
    "object_map": False,
    "forgetting": 0.0,
    "lac_floor": 0.0,
}
_LEFT_OPEN = {"reach": 0.8, "scale_step": 0.007, "rotation_step": 1.0, "update_interval": 5, "class_penalty": 10.0}
MkbParameters.presets = {"tuned": {}, "paper": {**PAPER_PARTS, **_STATED, **_LEFT_OPEN}}
