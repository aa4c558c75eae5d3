"""The colour particle filter's own views."""

from tracking.explanations import parts
from tracking.figures.inspection.explanation import Explanation

EXPLANATION = Explanation({"particles": parts.VIEWS["particles"]}, parts.LAYERS)
