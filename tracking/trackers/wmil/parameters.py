"""WMIL's parameters."""

from dataclasses import dataclass

from tracking.trackers.parameters import parameter
from tracking.trackers.search.parameters import SIZES, SearchParameters


# fmt: off
@dataclass(frozen=True)
class WmilParameters(SearchParameters):
    pool_size: int = parameter(
        1920, low=24, high=4000, unit="features", symbol="M", group="Features", fixed=True, off=150,
        help="Haar-like features to choose from.",
    )
    selected: int = parameter(
        240, low=1, high=1000, unit="features", symbol="K", group="Features", off=20,
        help="Weak classifiers chosen in each frame. The whole pool, if that is smaller.",
    )
    picks_per_step: int = parameter(
        16, low=1, high=100, group="Features", advanced=True, off=1,
        help="Weak classifiers taken at each greedy step. More is faster, and less careful.",
    )
    single_rectangles: bool = parameter(
        True, group="Features", advanced=True, fixed=True, off=False,
        help="Make each feature one rectangle instead of two to four, so that it says where something is.",
    )
    rectangle_size: float = parameter(
        0.14, low=0.05, high=0.5, unit=SIZES, group="Features", advanced=True, fixed=True,
        help="Side of a small rectangle. A third of the rectangles are twice as large.",
    )
    gradients: bool = parameter(
        True, group="Features", advanced=True, fixed=True, off=False,
        help="Let features read gradient orientations as well as colours.",
    )
    read_map: bool = parameter(
        True, group="Features", advanced=True, fixed=True, off=False,
        help="Let features read the superpixel confidence map.",
    )
    retention: float = parameter(
        0.97, low=0.0, high=1.0, symbol="γ", group="Learning", off=0.8,
        help="Share of the positive Gaussians kept at each frame. Lower adapts faster and drifts sooner.",
    )
    negative_retention: float = parameter(
        0.93, low=0.0, high=1.0, symbol="γ", group="Learning", advanced=True, off=0.8,
        help="The same for the negative Gaussians.",
    )
    anchor: float = parameter(
        0.3, low=0.0, high=1.0, group="Learning", off=0.0,
        help="Share of the first frame that always stays in the positive Gaussians.",
    )
    mirrored: float = parameter(
        0.2, low=0.0, high=0.5, group="Learning", off=0.0,
        help="Share of the positive Gaussians taken from mirror images, so that a target is still known when it turns.",
    )
    sigma_floor: float = parameter(
        0.08, low=0.005, high=1.0, symbol="σ", group="Learning", advanced=True,
        help="Added to every Gaussian's width, so that a feature that has been steady does not dominate.",
    )
    sigma_sharing: float = parameter(
        0.5, low=0.0, high=1.0, group="Learning", advanced=True, off=0.0,
        help="How far a feature's two widths are drawn toward their mean.",
    )
    weak_limit: float = parameter(
        2.5, low=0.1, high=5.0, symbol="h_k", group="Learning", advanced=True,
        help="The largest vote of one weak classifier. Lower tolerates more occlusion.",
    )
    softness: float = parameter(
        0.3, low=0.0, high=2.0, unit="× K", group="Learning", advanced=True, off=0.0,
        help="Divides H inside the bag likelihood, so that selection does not saturate after a few steps.",
    )
    instance_weights: bool = parameter(
        True, symbol="w_j", group="Bags",
        help="Weight each positive instance by the superpixel confidence within it. Off weights all alike.",
    )
    sharpness: float = parameter(
        8.0, low=1.0, high=50.0, group="Bags", advanced=True, off=1.0,
        help="Power to which the instance weights are raised, so that they differ more.",
    )
    positives: int = parameter(
        9, low=1, high=100, unit="instances", symbol="n", group="Bags", advanced=True,
        help="Size of the positive bag.",
    )
    negatives: int = parameter(
        16, low=1, high=100, unit="instances", symbol="m", group="Bags", advanced=True,
        help="Negatives taken from the ring around the target.",
    )
    hard_negatives: int = parameter(
        12, low=0, high=50, unit="instances", group="Bags", advanced=True, off=0,
        help="Further negatives, taken from the best-scoring wrong particles.",
    )
    relative_radii: bool = parameter(
        True, group="Bags", advanced=True, off=False,
        help="Size the bags by the target. Off takes positives within α pixels and negatives out to 2α.",
    )
    alpha: float = parameter(
        5.0, low=1.0, high=50.0, unit="pixels", symbol="α", group="Bags", advanced=True,
        help="Radius of the positive bag, when the radii are not relative.",
    )
    positive_radius: float = parameter(
        0.04, low=0.0, high=0.25, unit=SIZES, group="Bags", advanced=True,
        help="Radius of the positive bag, when the radii are relative.",
    )
    map_weight: float = parameter(
        0.2, low=0.0, high=3.0, group="Superpixels", off=0.0,
        help="Weight in a particle's score of the superpixel confidence within it.",
    )
    classifier_weight: float = parameter(
        1.0, low=0.0, high=1.0, group="Superpixels", advanced=True,
        help="Weight in a particle's score of the weak classifiers. At 0 the box follows the confidence map alone.",
    )
    superpixel_size: float = parameter(
        0.18, low=0.1, high=0.6, unit=SIZES, group="Superpixels",
        help="Typical side of a superpixel.",
    )
    compactness: float = parameter(
        15.0, low=1.0, high=100.0, group="Superpixels", advanced=True,
        help="SLIC's balance of shape against colour. Higher gives squarer superpixels.",
    )
    superpixel_feature: str = parameter(
        "haar", choices=("haar", "grey", "hsi", "sift"), symbol="f_i", group="Superpixels", advanced=True, fixed=True,
        help="What describes a superpixel: the Haar-like feature, or one that the paper compares it with.",
    )
    bandwidth: float = parameter(
        0.06, low=0.02, high=0.5, group="Superpixels", advanced=True,
        help="Radius of the mean shift. Lower gives more clusters.",
    )
    eta: float = parameter(
        2.0, low=0.0, high=30.0, symbol="η", group="Superpixels", advanced=True,
        help="How fast a superpixel's confidence fades with distance from its cluster's centre.",
    )
    background_weight: float = parameter(
        0.2, low=0.05, high=1.0, group="Superpixels", advanced=True, off=1.0,
        help="Weight of a cluster's area outside the box, which is about ten times the area inside.",
    )
    update_interval: int = parameter(
        10, low=0, high=100, unit="frames", symbol="U", group="Superpixels",
        help="Frames between re-clusterings. At 0 the clusters of the first ten frames stay.",
    )
    retained: int = parameter(
        12, low=2, high=30, unit="frames", symbol="L", group="Superpixels", advanced=True,
        help="Frames whose superpixels are clustered.",
    )
    permanent: int = parameter(
        3, low=0, high=10, unit="frames", symbol="k − 1", group="Superpixels", advanced=True,
        help="How many of the first frames are retained for good.",
    )
    template_shape: bool = parameter(
        True, group="Shape", advanced=True, off=False,
        help="Rank sizes by their likeness to the positive means. The classifier's own score shrinks the box.",
    )
    relative_drift_test: bool = parameter(
        True, group="Recovery", advanced=True, off=False,
        help="Test for drift against the usual score. Off uses the two thresholds below, and the map to relocate.",
    )
    drift_score: float = parameter(
        0.6, low=0.0, high=1.0, group="Recovery", advanced=True,
        help="The paper's drift test needs a posterior below this, together with a jump.",
    )
    drift_jump: float = parameter(
        35.0, low=0.0, high=200.0, unit="pixels", group="Recovery", advanced=True,
        help="The jump that the paper's drift test needs.",
    )


# fmt: on

_STATED = {"temperature": 0.0, "scale_step": 0.0, "recovery": True}
_UNSTATED = {
    "clear_lead": 0.6,
    "reach": 0.6,
    "recovery_reach": 1.2,
    "positives": 40,
    "negatives": 40,
    "rectangle_size": 0.2,
    "sigma_floor": 0.04,
    "softness": 0.3,
}
WmilParameters.presets = {"tuned": {}, "paper": WmilParameters.extensions_off() | _STATED | _UNSTATED}
