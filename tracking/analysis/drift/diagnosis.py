"""Names each episode's cause, by weighing what the boxes, the pixels and a replay each point to."""

from collections.abc import Callable
from dataclasses import replace

from tracking.analysis.drift.episode import Cause, Episode, Evidence, Finding
from tracking.analysis.drift.models import Models
from tracking.analysis.drift.paths import Paths, counted
from tracking.analysis.drift.spans import STEADY, Span, find_spans, reported_lost
from tracking.analysis.drift.stored import stored
from tracking.analysis.metrics import visible
from tracking.errors import InputError
from tracking.runs import Run


def find_episodes(run: Run, progress: Callable[[int, int], object] | None = None) -> list[Episode]:
    """The episodes in which the run lost its target, each with its cause."""

    def compute() -> list[Episode]:
        spans = find_spans(run)
        episodes: list[Episode] = []
        for span in spans:
            if progress:
                progress(len(episodes), len(spans))
            episodes.append(_suspicion(run, span) if span.suspected else diagnose(run, span))
        return episodes

    return stored("episodes", run, compute)


def diagnose(run: Run, span: Span) -> Episode:
    paths = Paths(run, span)
    if start := paths.bad_start():
        return Episode(**vars(span), finding=start, evidence=Evidence(start.frame))
    hidden, models, trouble = paths.absence() or paths.cover(), None, ""
    try:
        hidden, models = _replay(paths, hidden)
    except InputError as error:
        trouble = f"This rests on the boxes alone. {error}"
    finding, alternative = _weigh(paths, models, hidden)
    sequel = models.learned_cover(hidden) if models and hidden and hidden.clear else None
    if paths.unlabelled >= STEADY and not paths.absence():
        gap = f"The {counted(paths.unlabelled, 'frame')} before it have no true box, so the cause may lie there."
        finding = replace(finding, sentence=f"{finding.sentence} {gap}", clear=False)
    if trouble:
        finding = replace(finding, sentence=f"{finding.sentence} {trouble}")
    evidence = Evidence(paths.frame if finding.cause is Cause.BAD_UPDATE else finding.frame, paths.deepest)
    if models:
        evidence = replace(evidence, particles=models.candidates, duel=models.duel, margins=models.margins)
    if models and models.blame and Cause.BAD_UPDATE in {each.cause for each in (finding, alternative, sequel) if each}:
        evidence = replace(evidence, update=models.blame.update, learned=models.blame.learned)
    return Episode(**vars(span), finding=finding, evidence=evidence, alternative=alternative, sequel=sequel)


def _replay(paths: Paths, hidden: Finding | None) -> tuple[Finding | None, Models | None]:
    """The models on the deciding frame or, after a clear cover, on the target's return."""
    if not (hidden and hidden.clear):
        return hidden, Models(paths, paths.frame)
    if paths.partly_covered:  # A twin that passes in front may win the box without hiding the target.
        models = Models(paths, paths.frame)
        if (twin := models.lookalike()) and twin.clear:
            return replace(hidden, clear=False), models
    frame = paths.back_in_view(hidden)
    return hidden, None if frame is None else Models(paths, frame)


def _weigh(paths: Paths, models: Models | None, hidden: Finding | None) -> tuple[Finding, Finding | None]:
    """The cause, and the other likely one if the evidence is mixed."""
    if hidden and hidden.clear:
        return hidden, None
    parting = paths.leap() or paths.slide()
    found = [each for each in (paths.size(), models and _by_replay(paths, models), parting) if each]
    if not found:
        return hidden or _unclear(paths), None
    first, *others = found
    return first, hidden or (None if first.clear else next(iter(others), None))


def _by_replay(paths: Paths, models: Models) -> Finding | None:
    """Any box that is chosen has out-scored the target, so that is named only where the boxes tell no better story."""
    found = models.distrust() or models.unsampled()
    if found or paths.target_leapt:
        return found
    return models.bad_update() or (models.lookalike() if paths.slide() else models.outscored())


def _unclear(paths: Paths) -> Finding:
    where = paths.named(paths.frame)
    sentence = f"The box was off the target on {where}, and neither a cover, its size, a leap nor a slide explains it."
    if paths.unlabelled >= STEADY:
        sentence = f"The box was off the target on {where}."
    if not visible(paths.run.boxes[paths.frame]):
        sentence = f"The result has no box on {where}, although the target was in view."
    return Finding(Cause.UNCLEAR, sentence, paths.frame, clear=False)


def _suspicion(run: Run, span: Span) -> Episode:
    during = slice(span.start, span.end + 1)
    sign = f"its confidence fell to {run.confidences[during].min():.2f}"
    if lost := int(reported_lost(run)[during].sum()):
        sign += f" and it reported the target lost on {counted(lost, 'frame')}"
    sentence = f"The tracker may have lost the target: {sign}, but there is no true box to check that against."
    finding = Finding(Cause.UNCLEAR, sentence, span.loss, clear=False)
    return Episode(**vars(span), finding=finding, evidence=Evidence(span.loss))
