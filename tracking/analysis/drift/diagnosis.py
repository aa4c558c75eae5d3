"""Names each episode's cause. The tests are tried in order, and the first that the evidence passes gives the cause."""

from collections.abc import Callable
from dataclasses import replace
from functools import cached_property

import numpy as np

from tracking.analysis.drift.blame import Hindsight
from tracking.analysis.drift.episode import Cause, Duel, Episode, Evidence
from tracking.analysis.drift.scoring import Replayed, Yardstick, best_fit, can_score, parts_at, replayed
from tracking.analysis.drift.spans import GOOD, OFF, RECENT, STEADY, Span, absences, find_spans, stretches, true_boxes
from tracking.analysis.drift.stored import stored
from tracking.analysis.metrics import visible
from tracking.geometry import Box, Boxes, centers, intersection, overlap
from tracking.runs import Run
from tracking.trackers.baselines.particle_filter import ParticleFilterInternals
from tracking.trackers.protocol import Event, Status
from tracking.trackers.search.poses import Pose, box_of, boxes_of
from tracking.trackers.search.records import SearchInternals
from tracking.trackers.threads import one_thread

CLEAR_LEAD = 0.1
"""A difference of scores that counts, as a share of how far the target stood above the background."""

LOOKALIKE, UNRECOGNISED, RECOGNISED = 0.6, 0.2, 0.6
"""Likenesses to the target, from 0 for the background to 1."""

SAMPLED = 0.8
"""How well a candidate must line up with the target to count as a try at it."""

TAINTED = 0.2
"""The share of background in an update's positives from which it can be said to teach the background."""

LATER = (6, 12, 20, 32, 48)
"""Frames after the onset on which a target that vanished is looked for again."""

Verdict = tuple[Cause, str]


def find_episodes(run: Run, progress: Callable[[int, int], object] | None = None) -> list[Episode]:
    """The episodes in which the run lost its target, each with its cause."""

    def compute() -> list[Episode]:
        spans = find_spans(run)
        episodes: list[Episode] = []
        with one_thread():
            for span in spans:
                if progress:
                    progress(len(episodes), len(spans))
                episodes.append(_suspicion(run, span) if span.suspected else Inquiry(run, span).episode())
        return episodes

    return stored("episodes", run, compute)


def alignment(boxes: Boxes, truth: Boxes) -> Boxes:
    """The overlap that boxes would have if the target had their size, which leaves only the error of position."""
    return overlap(boxes, np.concatenate([centers(truth) - boxes[..., 2:] / 2, boxes[..., 2:]], axis=-1))


def _suspicion(run: Run, span: Span) -> Episode:
    during = slice(span.start, span.end + 1)
    sign = f"its confidence fell to {run.confidences[during].min():.2f}"
    if lost := run.statuses[during].count(Status.LOST):
        sign += f" and it reported the target lost on {lost} frame{'s' * (lost > 1)}"
    sentence = f"The tracker may have lost the target: {sign}, but there is no true box to check that against."
    return Episode(**vars(span), cause=Cause.UNCLEAR, explanation=sentence, evidence=Evidence(span.loss))


class Inquiry:
    """The evidence about one episode, gathered only as far as the tests ask for it."""

    def __init__(self, run: Run, span: Span) -> None:
        self.run, self.span, self.truth = run, span, true_boxes(run)
        self.absent = absences(run)
        during = slice(span.start, span.loss + 1)
        astray = span.start + np.flatnonzero(alignment(run.boxes[during], self.truth[during]) < GOOD)
        self.frame = next((frame for frame in astray.tolist() if not run.recipe.box_at(frame)), span.loss)
        """The first frame on which the box was plainly in the wrong place."""
        self.scorable = can_score(run) and bool(visible(self.truth[self.frame]))
        self.evidence = Evidence(self.frame)

    def episode(self) -> Episode:
        plain = (self.bad_start, self.absence, self.size, self.unsampled)
        scored = (self.bad_update, self.cover, self.distrust, self.outscored) if self.scorable else ()
        cause, sentence = next(verdict for test in (*plain, *scored, self.unclear) if (verdict := test()))
        return Episode(**vars(self.span), cause=cause, explanation=sentence, evidence=self.evidence)

    @cached_property
    def now(self) -> Replayed:
        return replayed(self.run, self.frame)

    @cached_property
    def target(self) -> Box:
        return Box(*self.truth[self.frame].tolist())

    @cached_property
    def yardstick(self) -> Yardstick:
        return Yardstick.at(replayed(self.run, max(self.span.start - 2 * STEADY, 0)))

    @cached_property
    def passed_over(self) -> bool:
        """Whether the search found the target, and the tracker held its box still all the same."""
        found = alignment(boxes_of(self.now.search.pose), self.truth[self.frame]) >= GOOD
        return bool(found) and self.run.statuses[self.frame] is Status.LOST

    @property
    def rival(self) -> Pose:
        return self.now.pose if self.passed_over else self.now.search.pose

    @cached_property
    def duel(self) -> Duel:
        now = self.now
        pose, parts = best_fit(now.view_of, self.target, now.search.origin)
        rival = parts_at(now.view_of, self.rival)
        duel = Duel(box_of(pose), box_of(self.rival), now.model.part_names, parts.astype(float), rival.astype(float))
        self.evidence = replace(self.evidence, duel=duel)
        return duel

    @property
    def lead(self) -> float:
        """The target's lead over the search's best box, as a share of its former lead over the background."""
        return (self.duel.true_score - self.duel.rival_score) / self.yardstick.contrast

    @cached_property
    def rival_is_lookalike(self) -> bool:
        """Whether the box went to something that the model took for the target before it could have learned it."""
        return self.scorable and self.yardstick.of_pose(self.now.frame, self.rival) >= LOOKALIKE

    @cached_property
    def particles(self) -> Boxes | None:
        internals = self.run.inspect(self.frame)
        if isinstance(internals, SearchInternals):
            return np.concatenate([each.boxes for search in internals.searches for each in search.passes])
        return internals.particles if isinstance(internals, ParticleFilterInternals) else None

    def bad_start(self) -> Verdict | None:
        for frame in range(self.span.start, self.span.loss + 1):
            if not self.run.recipe.imported and self.run.recipe.box_at(frame) and self.run.overlaps[frame] < OFF:
                self.evidence = Evidence(frame)
                return Cause.BAD_START, (
                    f"The box drawn on frame {frame} overlaps the true one by only {self.run.overlaps[frame]:.0%}, "
                    "so the tracker was following something else from the start."
                )
        return None

    def absence(self) -> Verdict | None:
        """The ground truth itself has the target out of sight, by the time of the loss or soon after it."""
        span = self.span
        since, until = max(span.start, span.loss - RECENT), span.loss + 2 * STEADY
        gaps = [(first, stop) for first, stop in stretches(self.absent) if stop >= since and first < until]
        if not gaps:
            return self._out_of_frame()
        first, count = gaps[0][0], gaps[0][1] - gaps[0][0]
        if first > span.loss and (self._wrong_size() or self._leapt()):
            return None
        if count < STEADY and self.rival_is_lookalike:
            return None
        self.evidence = Evidence(first + count // 2)
        if first + count == len(self.run):
            return Cause.HIDDEN, f"The target went out of sight on frame {first}, and the box stayed on something else."
        learned = can_score(self.run) and any(
            Event.PAUSED not in each for each in self.run.events[first : first + count]
        )
        meanwhile = "the tracker went on learning from what was in its box, " * learned
        return Cause.HIDDEN, (
            f"The target was out of sight for {count} frame{'s' * (count > 1)} from frame {first}, "
            f"{meanwhile}and the box did not follow it when it came back."
        )

    def size(self) -> Verdict | None:
        if not self._wrong_size():
            return None
        loss = self.span.loss
        box, target = Box(*self.run.boxes[loss]), Box(*self.truth[loss])
        self.evidence = Evidence(loss)
        ratio = box.w * box.h / (target.w * target.h)
        how = f"{ratio:.1f} times the target's area" if ratio > 1 else f"only {ratio:.0%} of the target's area"
        if GOOD < ratio < 1 / GOOD:
            how = f"the wrong shape: {box.w:.0f}×{box.h:.0f} pixels for a target of {target.w:.0f}×{target.h:.0f}"
        return Cause.SIZE, f"The box stayed on the target, but by frame {loss} it had {how}."

    def distrust(self) -> Verdict | None:
        if not self.passed_over:
            return None
        return Cause.DISTRUSTED, (
            f"On frame {self.frame} the search did find the target, but the tracker's own test for drift "
            "took it for lost, so the box did not follow."
        )

    def unsampled(self) -> Verdict | None:
        if not visible(self.truth[self.frame]) or self.particles is None:
            return None
        self.evidence = replace(self.evidence, particles=self.particles)
        nearest = float(alignment(self.particles, self.truth[self.frame]).max())
        if not (nearest < OFF or (self.scorable and nearest < SAMPLED and self.lead > CLEAR_LEAD)):
            return None
        gap = np.hypot(*(centers(self.particles) - self.target.center).T).min()
        nearest_of = f"the nearest of {len(self.particles)} candidates"
        sentence = f"On frame {self.frame} {nearest_of} was {gap:.0f} pixels from the target"
        if self.scorable and self.lead > 0:
            sentence += f", which would have won with {self._scores()}"
        return Cause.UNSAMPLED, sentence + "."

    def bad_update(self) -> Verdict | None:
        if self.lead > CLEAR_LEAD and self.run.statuses[self.frame] is not Status.LOST:
            return None
        hindsight = Hindsight(self.run, self.now, self.target, self.rival)
        lead = max(self.lead + 3 * CLEAR_LEAD, 2 * CLEAR_LEAD) * self.yardstick.contrast
        blame = hindsight.blame(lead)
        self.evidence = replace(self.evidence, margins=dict(sorted(hindsight.margins.items())))
        if blame is None or blame.background < TAINTED:
            return None
        self.evidence = replace(self.evidence, update=blame.update)
        return Cause.BAD_UPDATE, (
            f"An earlier model gives the target a clear lead on frame {self.frame}, but the update on frame "
            f"{blame.update} learned a “target” that was {blame.background:.0%} background."
        )

    def cover(self) -> Verdict | None:
        """Many annotations carry on through an occlusion. It shows as a true box that stops looking like the target."""
        if self.rival_is_lookalike or self.yardstick.of_truth(self.now.frame, self.target) > UNRECOGNISED:
            return None
        for frame in (self.frame + step for step in LATER):
            if (
                frame < len(self.run)
                and visible(self.truth[frame])
                and self.yardstick.of_truth(self.run.sequence[frame], Box(*self.truth[frame])) >= RECOGNISED
            ):
                return Cause.HIDDEN, (
                    f"On frame {self.frame} the true box looked no more like the target than the background did, "
                    f"and by frame {frame} it did again, so something covered or blurred it in between."
                )
        return None

    def outscored(self) -> Verdict | None:
        if self.particles is None or self.lead >= 0:
            return None
        if alignment(self.particles, self.truth[self.frame]).max() < GOOD:
            return None
        rival = "something that looks like it" if self.rival_is_lookalike else "another box"
        return Cause.OUTSCORED, f"On frame {self.frame} the target was tried and lost to {rival} with {self._scores()}."

    def unclear(self) -> Verdict:
        if not visible(self.run.boxes[self.frame]):
            return Cause.UNCLEAR, f"The result has no box on frame {self.frame}, although the target was in view."
        if not self.scorable:
            return Cause.UNCLEAR, (
                f"The target was in view and the box had about the right size on frame {self.frame}, "
                "and this tracker cannot show how it would have scored the true box."
            )
        return Cause.UNCLEAR, (
            f"On frame {self.frame} the target met the chosen box with {self._scores()}, "
            "and neither the search, the size nor an update accounts for the loss."
        )

    def _scores(self) -> str:
        return f"a score of {self.duel.true_score:.2f} against {self.duel.rival_score:.2f}".replace("-", "−")

    def _wrong_size(self) -> bool:
        """The smaller box lay within the larger, and could not have overlapped it well wherever it lay."""
        box, target = self.run.boxes[self.span.loss], self.truth[self.span.loss]
        inside = intersection(box, target) / min(box[2:].prod(), target[2:].prod())
        return bool(overlap([0, 0, *box[2:]], [0, 0, *target[2:]]) < 0.45 and inside > 0.65)

    def _leapt(self) -> bool:
        """The target moved clear of its own box between two frames of the onset."""
        boxes = self.truth[max(self.span.start - 1, 0) : self.frame + 1]
        return bool((overlap(boxes[:-1], boxes[1:]) < OFF).any())

    def _out_of_frame(self) -> Verdict | None:
        inside = intersection(self.target, (0, 0, *self.run.sequence.size)) / (self.target.w * self.target.h)
        if not inside < GOOD:
            return None
        return Cause.HIDDEN, f"On frame {self.frame} only {inside:.0%} of the target was within the picture."
