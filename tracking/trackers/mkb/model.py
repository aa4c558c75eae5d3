"""What MKB has learned, and how it scores a box."""

from dataclasses import dataclass

from tracking.geometry import Frame
from tracking.trackers.mkb.classifier import Classifier, Responses
from tracking.trackers.mkb.features import FeaturePlanes
from tracking.trackers.mkb.palette import Palette, colour_indices
from tracking.trackers.mkb.parameters import SVM_NAMES, MkbParameters
from tracking.trackers.mkb.samples import Samples
from tracking.trackers.search.poses import Floats, Pose, Poses
from tracking.trackers.search.records import Model, View
from tracking.trackers.search.region import Region


def cut_region(frame: Frame, pose: Pose, target: tuple[float, float], reach: float, settings: MkbParameters) -> Region:
    """The region within reach, which must also hold the four neighbouring boxes where they are negatives."""
    margin = (reach + settings.context / 2) * settings.resolution
    beside = [side + margin / 2 if not settings.hard_negatives else 0 for side in target]
    return Region.around(frame, pose, target, (max(margin, beside[0]), max(margin, beside[1])))


@dataclass(frozen=True)
class MkbModel(Model["MkbView"]):
    settings: MkbParameters
    target: tuple[float, float]
    palette: Palette
    classifier: Classifier
    queue: tuple[Samples, ...] = ()
    """Q: one entry for each frame since the last update."""

    @property
    def part_names(self) -> tuple[str, ...]:
        return SVM_NAMES

    def view(self, frame: Frame, pose: Pose, reach: float) -> "MkbView":
        return MkbView(self, cut_region(frame, pose, self.target, reach, self.settings))


class MkbView(View):
    def __init__(self, model: MkbModel, region: Region) -> None:
        self.model, self.region = model, region
        picture = region.reduced()
        self.colours = colour_indices(picture)
        self.objectness = model.palette.objectness(self.colours)
        self.planes = FeaturePlanes(region, picture, self.objectness, model.settings)

    def respond(self, poses: Poses) -> Responses:
        return self.model.classifier.respond(self.planes.describe(poses), self.model.settings)

    def terms(self, responses: Responses, lac: bool) -> Floats:
        """β·A(x)·h(x) for each SVM (Eq. 8), or β·h(x) without LAC (Eq. 5): (N, 12)."""
        outputs = responses.affinities * responses.outputs if lac else responses.outputs
        return outputs.T * self.model.classifier.betas

    def parts(self, poses: Poses) -> Floats:
        return self.terms(self.respond(poses), self.model.settings.lac)

    def screen(self, poses: Poses) -> Floats:
        return self.model.classifier.screen(self.planes.describe(poses))
