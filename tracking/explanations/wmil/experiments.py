"""The WMIL paper's experiments, with the figures that it prints. Its authors used their own annotations."""

from tracking.analysis.papers import Experiment, PublishedTable

ALIASES = {"davidindoor": "David"}
ERRORS = PublishedTable(
    "WMIL paper, Table 2",
    "center_error",
    ("IVT", "VTD", "FragTrack", "mil", "L1", "spt", "wmil"),
    {
        "FaceOcc2": (31.9, 10.4, 16.7, 14.1, 11.1, 18.7, 7.8),
        "Woman": (167.5, 136.6, 113.6, 122.4, 28.9, 17.4, 15.3),
        "David": (3.1, 13.6, 105.5, 16.1, 7.6, 11.2, 6.2),
        "Singer1": (12.8, 4.1, 22.1, 15.2, 4.6, 79.3, 3.2),
        "Shaking": (124.4, 6.1, 85.7, 11.2, 103.7, 66.9, 8.5),
        "Deer": (130.8, 12.3, 94.4, 66.5, 140.9, 108.8, 11.2),
    },
    ALIASES,
)
SUCCESS = PublishedTable(
    "WMIL paper, Table 3",
    "success_rate",
    ERRORS.methods,
    {
        "FaceOcc2": (0.39, 0.59, 0.60, 0.62, 0.67, 0.57, 0.81),
        "Woman": (0.19, 0.15, 0.20, 0.19, 0.18, 0.75, 0.78),
        "David": (0.74, 0.53, 0.08, 0.50, 0.62, 0.58, 0.75),
        "Singer1": (0.51, 0.79, 0.34, 0.34, 0.71, 0.12, 0.82),
        "Shaking": (0.02, 0.73, 0.13, 0.58, 0.03, 0.09, 0.75),
        "Deer": (0.09, 0.51, 0.08, 0.14, 0.07, 0.11, 0.55),
    },
    ALIASES,
)

INTERVALS = (0, 1, 10, 30)
FEATURES = ("wmil", "wmil-grey", "wmil-hsi", "wmil-sift")
RIVALS = ("mil", "spt", "wmil", "wmil-uniform", "wmil-no-recovery")

EXPERIMENTS = {
    "wmil-fig3": Experiment(
        "WMIL Fig. 3",
        "Does re-clustering more often lower the error? An interval of 0 never re-clusters.",
        "wmil",
        "center_error",
        INTERVALS,
        ERRORS,
        "update_interval",
    ),
    "wmil-table1": Experiment(
        "WMIL Table 1",
        "What does re-clustering more often cost? An interval of 0 never re-clusters.",
        "wmil",
        "ms",
        INTERVALS,
        ERRORS,
        "update_interval",
        published={0: 190.0, 30: 260.0, 10: 280.0, 1: 460.0},
        note="The paper timed MATLAB on a Core 2 Duo, so compare the ratios.",
    ),
    "wmil-table2": Experiment(
        "WMIL Table 2",
        "Is WMIL closer to the target than MIL, superpixels alone, and itself without weights or recovery?",
        "wmil",
        "center_error",
        RIVALS,
        ERRORS,
        rivals=True,
    ),
    "wmil-table3": Experiment(
        "WMIL Table 3",
        "Does WMIL hold the target on more frames than MIL, superpixels alone, and itself without weights or recovery?",
        "wmil",
        "success_rate",
        RIVALS,
        SUCCESS,
        rivals=True,
    ),
    "wmil-fig6": Experiment(
        "WMIL Fig. 6",
        "Do random Haar-like features track better than grey, HSI histograms and SIFT?",
        "wmil",
        "center_error",
        FEATURES,
        ERRORS,
        note="The paper shows this on Shaking alone.",
        over_time=True,
    ),
    "wmil-table4": Experiment(
        "WMIL Table 4",
        "What does each superpixel feature cost?",
        "wmil",
        "ms",
        FEATURES,
        ERRORS,
        published={"wmil-sift": 270.0, "wmil-grey": 6.0, "wmil-hsi": 10.0, "wmil": 10.0},
        note="The paper timed the extraction alone, in MATLAB. These are whole frames, so compare the differences.",
    ),
}
