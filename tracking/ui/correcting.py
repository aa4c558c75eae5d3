"""The one way to correct a path, which Track and Drift both place."""

from typing import Any

from tracking.runs import Run
from tracking.ui import state
from tracking.ui.playback import player
from tracking.ui.targets import target_bar


def correcting_player(run: Run | None, hint: str = "", **options: Any) -> None:
    """The clip on screen with its targets and the tools that edit their paths. `options` are those of `player`."""
    sequence = state.sequence()
    target_bar()
    if not hint and sequence.truth is None:
        hint = "Pause on any frame and drag a box around the target"
    player(sequence if run is None else run, correcting=True, hint=hint, **options)
