"""What to try for each cause of drift, with the parameters that both papers' trackers have."""

from tracking.trackers.advice import Advice, Times

MISSED = ("never sampled", "leap")
MISLED = ("out-scored", "slide")
MISTAUGHT = ("bad update", "slide")

ADVICE = (
    Advice("Search twice as far", (*MISSED, "unclear"), {"reach": Times(2), "particles": Times(2)}),
    Advice(
        "Search as far as possible", (*MISSED, "hidden"), {"reach": 3.0, "particles": Times(5), "search": "refined"}
    ),
    Advice("Follow the motion", (*MISSED, *MISLED, "unclear"), {"motion_model": True}),
    Advice("Hold and look around when lost", (*MISSED, "hidden"), {"recovery": True, "redetection": True}),
    Advice(
        "Give up sooner", ("hidden", *MISLED, "bad update", "unclear"), {"recovery": True, "lost_below": Times(1.8)}
    ),
    Advice("Give up later", ("distrusted",), {"lost_below": Times(0.4)}),
    Advice("Never hold the box", ("distrusted",), {"recovery": False}),
    Advice("Resist jumps", ("out-scored", "leap", "unclear"), {"motion_model": True, "motion_prior": Times(2.5)}),
    Advice("Search less far", ("out-scored",), {"reach": Times(0.5)}),
    Advice("Trust the expected place less", (*MISSED, "distrusted"), {"motion_prior": Times(0.3)}),
    Advice("Learn from the nearest rivals", (*MISLED, "bad update", "unclear"), {"hard_negatives": True}),
    Advice("Size the box by a template", ("size",), {"sizing": True, "scale_step": 0.025}),
    Advice("Let the size change faster", ("size",), {"scale_step": Times(2)}),
    Advice("Let the size change slower", ("size",), {"scale_step": Times(0.3), "outline_rate": 0.0}),
    Advice("Follow the outline", ("size", "slide"), {"outline": True, "outline_rate": 0.2}),
)
