"""Runs side by side: their scores, the settings in which they differ, and how far they agree."""

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

import numpy as np

from tracking.analysis import metrics
from tracking.analysis.results import distinct
from tracking.errors import InputError
from tracking.geometry import overlap
from tracking.runs.recipe import shown
from tracking.runs.run import Run

if TYPE_CHECKING:
    import pandas as pd

APART, STEADY = 0.5, 5
"""Two runs have parted once their overlap stays below the first for this many frames."""


def labels(runs: Iterable[Run]) -> list[str]:
    return distinct(run.label for run in runs)


def compare(runs: Iterable[Run]) -> "pd.DataFrame":
    """One row for each run of a sequence. `agreement`, `divergence` and `parting` are measured against the first."""
    import pandas as pd

    runs = list(runs)
    agreements = agreement(runs).mean(axis=1)
    rows = [
        {
            "run": label,
            **run.metrics,
            "fps": run.fps,
            "confidence": run.confidences.mean(),
            "agreement": agrees,
            "divergence": run.divergence(runs[0]),
            "parting": parting(run, runs[0]),
            **({"estimated": True} if run.sequence.estimated else {}),
        }
        for run, label, agrees in zip(runs, labels(runs), agreements, strict=True)
    ]
    return pd.DataFrame(rows).astype({"divergence": "Int64", "parting": "Int64"})


def parting(run: Run, other: Run) -> int | None:
    """The first frame from which two runs follow different things. Their boxes may differ a little long before."""
    apart = agreement([other, run])[1] < APART
    lasting = np.lib.stride_tricks.sliding_window_view(apart, min(STEADY, len(apart))).all(axis=1)
    return int(lasting.argmax()) if lasting.any() else None


def agreement(runs: Sequence[Run]) -> metrics.Vector:
    """Each run's overlap with the first run, (runs, frames). Two runs that both give no box agree."""
    if not runs:
        raise InputError("Choose at least one run to compare.")
    for run in runs:
        if run.sequence.fingerprint != runs[0].sequence.fingerprint:
            raise InputError(f"{run.label} ran on other frames than {runs[0].label}, so they cannot be compared.")
    boxes = np.array([run.boxes for run in runs])
    absent = ~metrics.visible(boxes)
    return np.where(absent & absent[0], 1.0, np.nan_to_num(overlap(boxes, boxes[0])))


def differences(runs: Iterable[Run]) -> "pd.DataFrame":
    """The settings that are not the same in every run that has them: a row for each, and a column for each run."""
    import pandas as pd

    runs = list(runs)
    table = pd.DataFrame(dict(zip(labels(runs), map(_settings, runs), strict=True)))
    return table[table.nunique(axis=1) > 1].fillna("").rename_axis("setting")


def _settings(run: Run) -> dict[str, str]:
    recipe = run.recipe
    settings = {"tracker": recipe.entry.title, "start box": ", ".join(f"{value:.6g}" for value in recipe.box)}
    if recipe.imported:
        return settings
    forks = "; ".join(fork.described(recipe.sequence.start) for fork in recipe.interventions) or "none"
    settings_used = recipe.entry.parameters(recipe.preset, **dict(recipe.changes))
    values = {name: getattr(settings_used, name) for name in settings_used.in_use()}
    # Two trackers may use one name for different things.
    parameters = {f"{recipe.entry.family}.{name}": shown(value) for name, value in values.items()}
    return settings | {"preset": recipe.preset, "seed": str(recipe.seed), "forks": forks} | parameters
