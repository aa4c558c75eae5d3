"""MKB's parameters."""

from dataclasses import dataclass

from tracking.trackers.parameters import parameter
from tracking.trackers.search.parameters import SIZES, SearchParameters

FEATURES = ("colour", "hog", "sift")
KERNELS = ("linear", "polynomial", "rbf", "sigmoid")
SVM_NAMES = tuple(f"{feature} {kernel}" for feature in FEATURES for kernel in KERNELS)


# fmt: off
@dataclass(frozen=True)
class MkbParameters(SearchParameters):
    # MKB's score swings further than WMIL's as the target changes, so its thresholds are lower.
    # Its negatives at the wrong scale already steady the size.
    resize_cost: float = SearchParameters.with_default("resize_cost", 0.002)
    size_pull: float = SearchParameters.with_default("size_pull", 0.002)
    pause_below: float = SearchParameters.with_default("pause_below", 0.45)
    lost_below: float = SearchParameters.with_default("lost_below", 0.4)
    uncertain_below: float = SearchParameters.with_default("uncertain_below", 0.6)

    features: str = parameter(
        "all", choices=("all", *FEATURES), symbol="f_n", group="Features",
        help="The features whose SVMs boosting may select.",
    )
    kernels: str = parameter(
        "all", choices=("all", *KERNELS), symbol="K_m", group="Features",
        help="The kernels whose SVMs boosting may select.",
    )
    hog_cells: int = parameter(
        9, low=2, high=14, unit="cells a side", group="Features", advanced=True, fixed=True, off=4,
        help="Fineness of the HoG grid. Finer places the box better, and tolerates less deformation.",
    )
    sift_cells: int = parameter(
        8, low=2, high=14, unit="cells a side", group="Features", advanced=True, fixed=True, off=4,
        help="Fineness of the SIFT grid.",
    )
    colour_cells: int = parameter(
        6, low=0, high=14, unit="cells a side", group="Features", advanced=True, fixed=True, off=0,
        help="Adds to the colour histogram a grid that says where each shade lies. At 0 there is none.",
    )
    objectness: float = parameter(
        1.4, low=0.0, high=4.0, group="Features", advanced=True, fixed=True, off=0.0,
        help="Weight, in that grid, of how much more often a colour is seen on the target than around it.",
    )
    gradient_mask: float = parameter(
        0.45, low=0.0, high=1.0, group="Features", advanced=True, off=0.0,
        help="How far HoG and SIFT favour pixels of the target's colours, so that they ignore the background.",
    )
    rounds: int = parameter(
        12, low=1, high=12, symbol="L", group="Boosting",
        help="Boosting rounds. Each selects one more SVM.",
    )
    lac: bool = parameter(
        True, symbol="A(x)", group="Boosting",
        help="Locality affinity constraints: trust an SVM less for a box that lies between its two classes.",
    )
    lac_scale: float = parameter(
        5.0, low=0.1, high=30.0, group="Boosting", advanced=True,
        help="How fast the affinity rises away from the midpoint of the two classes.",
    )
    lac_floor: float = parameter(
        0.4, low=0.0, high=0.9, group="Boosting", advanced=True, off=0.0,
        help="The least affinity. At 0, an SVM is blind halfway between its classes, where a changing target lies.",
    )
    lac_agreement: bool = parameter(
        True, group="Boosting", advanced=True, off=False,
        help="Give the least affinity where the nearer mean is of the other class than the SVM's own answer.",
    )
    error_floor: float = parameter(
        0.1, low=0.001, high=0.4, symbol="ε", group="Boosting", advanced=True,
        help="The least error that an SVM is credited with, which keeps its weight β finite.",
    )
    penalty: float = parameter(
        0.06, low=0.01, high=100.0, symbol="C", group="Boosting", advanced=True,
        help="The most weight that one sample can have in an SVM. Lower averages over more samples.",
    )
    kernel_width: float = parameter(
        0.7, low=0.1, high=10.0, group="Boosting", advanced=True,
        help="Width of the RBF kernel, relative to the spread of the samples.",
    )
    update_interval: int = parameter(
        3, low=1, high=50, unit="frames", symbol="T_u", group="Learning",
        help="Frames between retrainings. Lower adapts faster and drifts sooner.",
    )
    first_positives: int = parameter(
        5, low=1, high=50, symbol="D⁺", group="Learning", advanced=True, fixed=True,
        help="Positive samples taken from the first frame. They are never forgotten.",
    )
    first_negatives: int = parameter(
        60, low=4, high=200, symbol="D⁻", group="Learning", advanced=True, fixed=True,
        help="Negative samples taken from the first frame.",
    )
    positive_radius: float = parameter(
        0.03, low=0.0, high=0.2, unit=SIZES, symbol="r_α", group="Learning", advanced=True, fixed=True,
        help="How far the first frame's positives lie from the start box.",
    )
    mirrored: float = parameter(
        1.5, low=0.0, high=4.0, unit="× a sample", group="Learning", off=0.0,
        help="Weight of the target's mirror image, learned at each update, so that it is still known when it turns.",
    )
    hard_negatives: int = parameter(
        5, low=0, high=12, unit="per frame", group="Learning", off=0,
        help="Negatives taken from the best-scoring wrong particles. At 0, the four neighbouring boxes serve.",
    )
    wrong_scale: float = parameter(
        1.35, low=1.0, high=2.0, unit="×", group="Learning", advanced=True, off=1.0,
        help="Also learn, as negatives, boxes this many times too large and too small. At 1 there are none.",
    )
    budget: int = parameter(
        100, low=30, high=300, unit="samples", group="Learning", advanced=True,
        help="The most samples kept for training. The weakest support vectors go first.",
    )
    forgetting: float = parameter(
        0.01, low=0.0, high=0.2, unit="per frame", group="Learning", advanced=True, off=0.0,
        help="How fast a sample's greatest weight fades with its age.",
    )


# fmt: on

_STATED = {"particles": 200, "rounds": 10, "first_positives": 20, "first_negatives": 20, "hard_overlap": 0.25}
_UNSTATED = {
    "clear_lead": 0.3,
    "reach": 0.5,
    "scale_step": 0.01,
    "rotation_step": 1.0,
    "update_interval": 5,
    "penalty": 1.0,
}
MkbParameters.presets = {"tuned": {}, "paper": MkbParameters.extensions_off() | _STATED | _UNSTATED}
