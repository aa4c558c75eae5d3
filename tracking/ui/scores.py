"""A run's scores in words, each with what it rests on."""

import math

from tracking.analysis.metrics import scored_frames
from tracking.runs import Run

HELP = (
    "**AUC** is the area under the success curve, close to the mean overlap with the ground truth. "
    "**Precision** is the share of frames whose centre error is at most 20 px. "
    "**Error** is the mean centre error. **fps** counts the tracker's own time."
)


def brief_score(run: Run) -> str:
    if not run.metrics:
        return _lost(run)
    return f"{'estimated ' * run.sequence.estimated}AUC {run.metrics['auc']:.3f} on {_frames(run)}"


def all_scores(run: Run) -> str:
    """As Markdown, which breaks between scores and never inside one."""
    parts = [f":gray[{_lost(run)}]"]
    if run.metrics:
        auc, precision, error = (run.metrics[name] for name in ("auc", "precision", "center_error"))
        pixels = "∞" if math.isinf(error) else f"{error:.1f} px"
        parts = [f":gray[AUC] **{auc:.3f}**", f":gray[precision] **{precision:.0%}**", f":gray[error] **{pixels}**"]
        parts = [":orange-badge[estimate]"] * run.sequence.estimated + parts + [f":gray[on {_frames(run)}]"]
    if math.isfinite(run.fps):
        parts.append(f"**{run.fps:,.0f}** :gray[fps]")
    return " &ensp;".join(part.replace(" ", "\N{NO-BREAK SPACE}") for part in parts)


def _frames(run: Run) -> str:
    scored = scored_frames(run.sequence)
    return f"{scored:,}{f' of {len(run):,}' * (scored < len(run))} frame{'s' * (len(run) > 1)}"


def _lost(run: Run) -> str:
    return f"says it is lost on {run.statuses.count('lost'):,} of {len(run):,} frames"
