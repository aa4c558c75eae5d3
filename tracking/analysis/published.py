"""The figures that the two papers print. Their authors used their own annotations and machines.

MKB: Yang, Lu and Chen, "Human Tracking by Multiple Kernel Boosting with Locality Affinity Constraints".
WMIL: Cheng, Li, Zhou, Zhou and Wu, "Robust Superpixel Tracking with Weighted Multiple-Instance Learning", IEICE 2015.
"""

from collections.abc import Mapping
from dataclasses import dataclass


@dataclass(frozen=True)
class PublishedTable:
    source: str
    measure: str
    methods: tuple[str, ...]
    """Registry names, where TrackLens has the method."""
    rows: Mapping[str, tuple[float, ...]]


MKB_ERRORS = PublishedTable(
    "MKB paper, Table 1",
    "center_error",
    ("oab", "mil", "pf", "mkb", "mkb-s1", "mkb-s2", "mkb-no-lac"),
    {
        "ShopAssistant2cor": (67.6, 68.2, 13.1, 4.5, 4.8, 19.8, 2.8),
        "ThreePastShop2cor": (15.2, 17.7, 35.8, 3.5, 129.8, 19.8, 4.2),
        "MeetWalkSplit": (9.0, 21.5, 9.0, 8.0, 12.0, 89.4, 11.9),
        "skate": (20.7, 13.8, 25.1, 12.4, 26.3, 23.4, 13.3),
        "dash": (129.4, 206.9, 11.1, 4.1, 18.8, 12.4, 16.1),
        "Browse1": (13.6, 8.4, 36.0, 7.5, 152.5, 108.6, 5.4),
        "OneLeaveShopR1cor": (7.3, 10.7, 8.9, 4.6, 31.8, 46.2, 51.6),
    },
)
WMIL_ERRORS = PublishedTable(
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
)
WMIL_SUCCESS = PublishedTable(
    "WMIL paper, Table 3",
    "success_rate",
    WMIL_ERRORS.methods,
    {
        "FaceOcc2": (0.39, 0.59, 0.60, 0.62, 0.67, 0.57, 0.81),
        "Woman": (0.19, 0.15, 0.20, 0.19, 0.18, 0.75, 0.78),
        "David": (0.74, 0.53, 0.08, 0.50, 0.62, 0.58, 0.75),
        "Singer1": (0.51, 0.79, 0.34, 0.34, 0.71, 0.12, 0.82),
        "Shaking": (0.02, 0.73, 0.13, 0.58, 0.03, 0.09, 0.75),
        "Deer": (0.09, 0.51, 0.08, 0.14, 0.07, 0.11, 0.55),
    },
)
TABLES = (MKB_ERRORS, WMIL_ERRORS, WMIL_SUCCESS)

WMIL_FRAME_MS = {0: 190.0, 30: 260.0, 10: 280.0, 1: 460.0}
"""Table 1: the time for a frame at each update interval U."""
WMIL_FEATURE_MS = {"wmil-sift": 270.0, "wmil-grey": 6.0, "wmil-hsi": 10.0, "wmil": 10.0}
"""Table 4: the time to extract each superpixel feature."""

ALIASES = {"caviar2": "ShopAssistant2cor", "bolt": "dash", "davidindoor": "David"}
"""The names under which the same footage goes in public data sets. The first two are likely, not certain."""


def row_name(sequence: str, table: PublishedTable) -> str | None:
    """The table's name for a sequence, if it has that sequence."""
    plain = "".join(filter(str.isalnum, sequence.lower()))
    return next((name for name in table.rows if name.lower() == ALIASES.get(plain, plain).lower()), None)


def figures_for(sequence: str, measure: str) -> dict[str, float]:
    """What the papers print for this sequence, by method."""
    for table in TABLES:
        if table.measure == measure and (name := row_name(sequence, table)):
            return dict(zip(table.methods, table.rows[name], strict=True))
    return {}
