"""WMIL's parameters."""

from dataclasses import dataclass

from tracking.trackers.parameters import Value, parameter
from tracking.trackers.parts.parameters import PAPER_PARTS, PartParameters


# fmt: off
@dataclass(frozen=True)
class WmilParameters(PartParameters):
    instance_weights: bool = parameter(
        True, symbol="w_j", group="Bags", part="superpixels",
        help="Weight each positive instance by the superpixel confidence within it. Off weights all alike.",
    )
    retention: float = parameter(
        0.95, low=0.0, high=1.0, symbol="γ", group="Learning",
        help="Share of the Gaussians kept at each frame. Lower adapts faster and drifts sooner.",
    )
    anchor: float = parameter(
        0.25, low=0.0, high=1.0, group="Learning", advanced=True,
        help="Share of the first frame that always stays in the positive means. The rest then adapts faster at first.",
    )
    pool_size: int = parameter(
        960, low=24, high=4000, unit="features", symbol="M", group="Features", advanced=True, fixed=True,
        help="Haar-like features to choose from.",
    )
    selected: int = parameter(
        160, low=1, high=1000, unit="features", symbol="K", group="Features", advanced=True,
        help="Weak classifiers chosen in each frame. The whole pool, if that is smaller.",
    )
    fine_features: bool = parameter(
        True, group="Features", advanced=True, fixed=True,
        help="Make each feature one rectangle, not two to four, and let it read the confidence map too.",
    )
    superpixels: bool = parameter(
        True, group="Superpixels", advanced=True, fixed=True,
        help="The superpixel appearance model. Without it there is no confidence map, and the tracker is plain MIL.",
    )
    map_weight: float = parameter(
        0.7, low=0.0, high=3.0, group="Superpixels", advanced=True, part="superpixels",
        help="Weight in a particle's score of the superpixel confidence within it. The paper has none.",
    )
    classifier_weight: float = parameter(
        1.0, low=0.0, high=1.0, group="Superpixels", advanced=True, part="superpixels",
        help="Weight in a particle's score of the weak classifiers. At 0 the box follows the confidence map alone.",
    )
    superpixel_feature: str = parameter(
        "haar", choices=("haar", "grey", "hsi", "sift"), symbol="f_i", group="Superpixels", advanced=True, fixed=True,
        part="superpixels",
        help="What describes a superpixel: the Haar-like feature, or one that the paper compares it with.",
    )
    update_interval: int = parameter(
        10, low=0, high=100, unit="frames", symbol="U", group="Superpixels", advanced=True, part="superpixels",
        help="Frames between re-clusterings. At 0 the clusters of the first ten frames stay.",
    )
    drift_test: str = parameter(
        "relative", choices=("posterior", "relative"), group="Recovery", advanced=True, part="recovery",
        help="The paper's low posterior with a jump, cured on the confidence map; or a fall below the usual score.",
    )


# fmt: on

_STATED: dict[str, Value] = {
    "pool_size": 150,
    "selected": 20,
    "retention": 0.8,
    "anchor": 0.0,
    "fine_features": False,
    "map_weight": 0.0,
    "drift_test": "posterior",
}
_LEFT_OPEN = {"particles": 600, "reach": 0.7, "scale_step": 0.006}
WmilParameters.presets = {"tuned": {}, "paper": {**PAPER_PARTS, **_STATED, **_LEFT_OPEN}}
