"""The MKB paper's experiment, with the figures that it prints. Its authors used their own annotations."""

from tracking.analysis.papers import Experiment, PublishedTable

ERRORS = PublishedTable(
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
    {"caviar2": "ShopAssistant2cor", "bolt": "dash"},  # Likely, not certain.
)

EXPERIMENTS = {
    "mkb-table1": Experiment(
        "MKB Table 1",
        "Does MKB beat its rivals, a single kernel (S1, S2), and itself without LAC?",
        "mkb",
        "center_error",
        ERRORS.methods,
        ERRORS,
        rivals=True,
    ),
}
