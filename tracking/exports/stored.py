"""Exports that take a while, as files in the cache that a background job can make."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path

import joblib

from tracking.exports.clips import Progress, export_video
from tracking.exports.overlays import Overlays
from tracking.exports.report import export_report
from tracking.figures.player import player_script
from tracking.figures.shapes import Mark
from tracking.runs import Run, cache


@dataclass(frozen=True)
class StoredExport:
    runs: list[Run]
    suffix: str
    """.mp4, .gif or .html"""
    overlays: Overlays = field(default_factory=Overlays)
    span: tuple[int, int | None] = (0, None)
    marks: tuple[Mark, ...] = ()

    @cached_property
    def key(self) -> str:
        """Changes with anything that shows in the file."""
        sequence = self.runs[0].sequence
        clip = sequence.fingerprint, sequence.name, sequence.fps, sequence.truth, sequence.labelled, sequence.estimated
        results = [(run.recipe.key, run.boxes, run.angles, run.confidences, run.statuses) for run in self.runs]
        overlays = repr(replace(self.overlays, layers=())), [layer.key for layer in self.overlays.layers]
        code = cache.source_fingerprint(Path(__file__).parent), player_script()
        return str(joblib.hash((clip, results, self.suffix, overlays, self.span, repr(self.marks), code)))

    def find(self) -> Path | None:
        return cache.peek_file("exports", self.key, self.suffix, self.runs[0].sequence)

    def make(self, progress: Progress | None = None) -> Path:
        def write(path: Path) -> None:
            if self.suffix == ".html":
                export_report(self.runs, path, marks=self.marks, progress=progress)
            else:
                export_video(self.runs, path, self.overlays, start=self.span[0], stop=self.span[1], progress=progress)

        return cache.file("exports", self.key, self.suffix, write, self.runs[0].sequence)

    def portable(self) -> "StoredExport":
        """The same export, fit to send to another process even if its layers are closures."""
        layers = [
            replace(layer, shapes=joblib.wrap_non_picklable_objects(layer.shapes, False))
            for layer in self.overlays.layers
        ]
        sent = replace(self, overlays=replace(self.overlays, layers=tuple(layers)))
        vars(sent)["key"] = self.key
        return sent
