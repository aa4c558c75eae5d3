"""How the features and the twelve SVMs are named and coloured in figures."""

from tracking.figures import style
from tracking.trackers.mkb.parameters import FEATURES

FEATURE_TITLES = dict(zip(FEATURES, ("Colour", "HoG", "SIFT"), strict=True))
FEATURE_COLORS = dict(zip(FEATURES, style.FEATURES.values(), strict=True))
KERNEL_TITLES = ("linear", "poly", "RBF", "sigm.")

SVM_TITLES = tuple(f"{feature} {kernel}" for feature in FEATURE_TITLES.values() for kernel in KERNEL_TITLES)
SVM_COLORS = tuple(color for color in FEATURE_COLORS.values() for _ in KERNEL_TITLES)

SVM_TICKS = {
    "tickvals": list(range(len(SVM_TITLES))),
    "ticktext": [
        f'<span style="color:{color}">{title.replace(" ", "<br>")}</span>'
        for title, color in zip(SVM_TITLES, SVM_COLORS, strict=True)
    ],
    "tickangle": 0,
}
"""An x axis with one place for each SVM."""
