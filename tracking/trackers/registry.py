"""Every tracker by name. Listing them, or their parameters, compiles nothing."""

import pkgutil
import re
import threading
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from tracking.errors import InputError
from tracking.trackers import custom
from tracking.trackers.baselines import opencv
from tracking.trackers.baselines.particle_filter import ParticleFilter, ParticleFilterParameters
from tracking.trackers.mkb.parameters import MkbParameters
from tracking.trackers.parameters import Parameters, Value
from tracking.trackers.protocol import Tracker
from tracking.trackers.wmil.parameters import WmilParameters


@dataclass(frozen=True)
class Entry:
    name: str
    title: str
    summary: str
    parameters_type: type[Parameters]
    implementation: str | type[Tracker[Any]]
    """The class, or its `module:Class` path."""
    overrides: Mapping[str, Value] = field(default_factory=dict)
    """What makes a named variant differ from the tracker that it is built on."""
    variant_of: str = ""
    random: bool = True
    """False for a tracker whose result does not depend on the seed."""
    revision: str = ""
    """For a user's own tracker, a fingerprint of its code."""

    @property
    def family(self) -> str:
        return self.variant_of or self.name

    @property
    def inspectable(self) -> bool:
        """Whether the tracker's state can be restored at any frame."""
        return self is not IMPORTED and self.load().checkpoints

    @property
    def installed(self) -> bool:
        source = self.implementation
        return not (isinstance(source, type) and issubclass(source, opencv.OpenCvTracker) and not source.factory())

    def parameters(self, preset: str = "tuned", /, **changes: object) -> Parameters:
        return self.parameters_type.preset(self.preset_name(preset)).changed(**{**self.overrides, **changes})

    def preset_name(self, preset: str) -> str:
        """A tracker with no presets of its own answers to `paper` too, so it can join any comparison."""
        return "tuned" if preset.lower() == "paper" and len(self.parameters_type.presets) == 1 else preset.lower()

    def load(self) -> type[Tracker[Any]]:
        if self is IMPORTED:
            raise InputError("An imported result has no tracker behind it, so it cannot be run or forked.")
        source = self.implementation
        return pkgutil.resolve_name(source) if isinstance(source, str) else source

    def variant(self, name: str, title: str, summary: str, **overrides: Value) -> "Entry":
        return replace(self, name=name, title=title, summary=summary, overrides=overrides, variant_of=self.name)


MKB = Entry(
    "mkb",
    "MKB",
    "Boosts twelve single-kernel SVMs, under locality affinity constraints.",
    MkbParameters,
    "tracking.trackers.mkb.tracker:MkbTracker",
)
WMIL = Entry(
    "wmil",
    "WMIL",
    "Selects weak classifiers by a bag likelihood that superpixels weight.",
    WmilParameters,
    "tracking.trackers.wmil.tracker:WmilTracker",
)
IMPORTED = Entry("imported", "Imported", "Boxes read from another tracker's result file.", Parameters, "")

BUILT_IN = (
    MKB,
    WMIL,
    Entry("pf", "PF", "A particle filter on colour histograms.", ParticleFilterParameters, ParticleFilter),
    Entry("mil", "MIL", "OpenCV's online multiple-instance learning.", Parameters, opencv.Mil),
    Entry(
        "csrt", "CSRT", "OpenCV's correlation filter with spatial reliability.", Parameters, opencv.Csrt, random=False
    ),
    Entry("kcf", "KCF", "OpenCV's kernelised correlation filter.", Parameters, opencv.Kcf, random=False),
    Entry("oab", "OAB", "OpenCV's online AdaBoost.", Parameters, opencv.Boosting),
    WMIL.variant(
        "spt",
        "SPT",
        "Follows the superpixel confidence map alone, after Wang, Lu, Yang and Yang's superpixel tracker.",
        classifier_weight=0,
        map_weight=1,
        relative_drift_test=True,
        scale_step=0,  # The map's mean always prefers a smaller box.
        aspect_step=0,
        template_shape=False,
    ),
    MKB.variant("mkb-s1", "S1", "One linear SVM on HoG.", features="hog", kernels="linear", lac=False),
    MKB.variant("mkb-s2", "S2", "One linear SVM on SIFT.", features="sift", kernels="linear", lac=False),
    MKB.variant("mkb-no-lac", "MKB without LAC", "MKB with every locality affinity set to 1.", lac=False),
    WMIL.variant("wmil-uniform", "WMIL unweighted", "WMIL with uniform instance weights.", instance_weights=False),
    WMIL.variant("wmil-no-recovery", "WMIL without recovery", "WMIL that never widens its search.", recovery=False),
    WMIL.variant("wmil-grey", "WMIL grey", "WMIL with grey superpixel features.", superpixel_feature="grey"),
    WMIL.variant("wmil-hsi", "WMIL HSI", "WMIL with HSI histograms of superpixels.", superpixel_feature="hsi"),
    WMIL.variant("wmil-sift", "WMIL SIFT", "WMIL with SIFT descriptors of superpixels.", superpixel_feature="sift"),
)

_entries = {entry.name: entry for entry in BUILT_IN}
_loading = threading.RLock()


def entries() -> dict[str, Entry]:
    """The trackers that can run here."""
    return {name: entry for name, entry in _known().items() if entry.installed}


def lookup(name: str) -> Entry:
    entry = IMPORTED if name == IMPORTED.name else _known().get(str(name).lower())
    if entry is None:
        raise InputError(f"There is no tracker {name!r}. Choose from {', '.join(entries())}.")
    if not entry.installed:
        raise InputError(f"{entry.title} needs opencv-contrib-python-headless in place of opencv-python-headless.")
    return entry


def register(name: str, tracker: type[Tracker[Any]], title: str = "") -> None:
    """Add a tracker of your own."""
    if not re.fullmatch(r"[\w-]+", name) or name.lower() in {entry.name for entry in (*BUILT_IN, IMPORTED)}:
        raise InputError(f"A tracker's name must be new, and made of letters, digits and dashes, not {name!r}.")
    if not (isinstance(tracker, type) and issubclass(tracker, Tracker)):
        raise InputError(f"Register a subclass of tracking.Tracker, not {tracker!r}.")
    summary = (tracker.__doc__ or "").strip().partition("\n")[0]
    revision = custom.revision(tracker)
    add(Entry(name.lower(), title or name, summary, tracker.parameters_type, tracker, revision=revision))


def add(entry: Entry) -> None:
    _entries[entry.name] = entry


def create(name: str, preset: str = "tuned", seed: int = 0, **parameters: object) -> Tracker[Any]:
    """A new tracker, with a preset's parameters and any changes to them."""
    entry = lookup(name)
    return entry.load()(entry.parameters(preset, **parameters), seed)


def _known() -> dict[str, Entry]:
    with _loading:
        custom.load_files()
    return _entries
