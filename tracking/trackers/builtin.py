"""The trackers that come with TrackLens, and their named variants."""

from tracking.trackers.baselines import opencv
from tracking.trackers.baselines.particle_filter import ParticleFilter, ParticleFilterParameters
from tracking.trackers.entry import Entry
from tracking.trackers.mkb.parameters import MkbParameters
from tracking.trackers.parameters import Parameters
from tracking.trackers.wmil.parameters import WmilParameters

MKB = Entry(
    "mkb",
    "MKB",
    "Boosts twelve single-kernel SVMs, under locality affinity constraints.",
    MkbParameters,
    "tracking.trackers.mkb.tracker:MkbTracker",
    full_name="Multiple kernel boosting with locality affinity constraints",
    paper="Yang, Lu and Chen, “Human Tracking by Multiple Kernel Boosting with Locality Affinity Constraints”",
    tuned="adds a finer search and features, a motion model, sizing, hard negatives, and recovery after a loss.",
)
WMIL = Entry(
    "wmil",
    "WMIL",
    "Selects weak classifiers by a bag likelihood that superpixels weight.",
    WmilParameters,
    "tracking.trackers.wmil.tracker:WmilTracker",
    full_name="Superpixel tracking with weighted multiple-instance learning",
    paper="Cheng, Li, Zhou, Zhou and Wu, “Robust Superpixel Tracking with Weighted Multiple-Instance Learning”",
    tuned="adds a finer search and features, a motion model, sizing, hard negatives, and a verified recovery.",
)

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
        drift_test="relative",
        sizing=False,
        scale_step=0,  # The map's mean always prefers a smaller box.
    ).standing_in(),
    MKB.variant("mkb-s1", "S1", "One linear SVM on HoG.", features="hog", kernels="linear", lac=False),
    MKB.variant("mkb-s2", "S2", "One linear SVM on SIFT.", features="sift", kernels="linear", lac=False),
    MKB.variant("mkb-no-lac", "MKB without LAC", "MKB with every locality affinity set to 1.", lac=False),
    WMIL.variant("wmil-uniform", "WMIL unweighted", "WMIL with uniform instance weights.", instance_weights=False),
    WMIL.variant("wmil-no-recovery", "WMIL without recovery", "WMIL that never widens its search.", recovery=False),
    WMIL.variant("wmil-grey", "WMIL grey", "WMIL with grey superpixel features.", superpixel_feature="grey"),
    WMIL.variant("wmil-hsi", "WMIL HSI", "WMIL with HSI histograms of superpixels.", superpixel_feature="hsi"),
    WMIL.variant("wmil-sift", "WMIL SIFT", "WMIL with SIFT descriptors of superpixels.", superpixel_feature="sift"),
)
