"""A lesson as one HTML file that needs no server. assets/lesson.js shows it."""

import base64
import gzip
import json
import math
import os
from collections.abc import Mapping
from html import escape
from itertools import product
from string import Template

from latex2mathml.converter import convert
from markdown_it import MarkdownIt
from plotly.graph_objects import Figure

from tracking.errors import InputError
from tracking.exports.cards import card_picture
from tracking.exports.clips import Progress
from tracking.exports.outputs import saving
from tracking.exports.report import embedded_video
from tracking.figures.inspection.board import HEIGHT
from tracking.figures.inspection.catalog import toys
from tracking.figures.inspection.layers import layer_titles, map_layer
from tracking.figures.inspection.maps import on_player
from tracking.figures.inspection.panel import Panel
from tracking.figures.player import APP_FOLDER, legend_json, player_script, player_spec, plotly_script, track_data
from tracking.figures.shapes import Json, Layer, listed
from tracking.lessons.exercises import Exercise
from tracking.lessons.facts import Facts, facts_of, filled, frame_of, holds, unusual
from tracking.lessons.lesson import OVERLAP_VIEW, Lesson, Screen, Step
from tracking.lessons.views import focus_of, marks_of, overlap_figure, panel_of
from tracking.runs import Recipe, Run, run_recipe
from tracking.sequences import Sequence

MOST_BYTES = 20_000_000
LEAST_SCALE = 0.12
LAYER_FRAMES = 300
"""A layer is stored for at most this many frames around its step's own."""


def export_lesson(lesson: Lesson, recipes: Mapping[str, Recipe], path: str | os.PathLike[str]) -> None:
    with saving(path, [recipe.sequence.open() for recipe in recipes.values()]) as draft:
        draft.write_bytes(lesson_page(lesson, recipes))


def lesson_page(lesson: Lesson, recipes: Mapping[str, Recipe], progress: Progress | None = None) -> bytes:
    """Videos and layers shrink until the file is small enough."""
    if not lesson.steps:
        raise InputError("This lesson has no step yet.")
    report, total = progress or (lambda done, total: None), len(recipes) + len(lesson.screens) + 1
    runs: dict[str, Run] = {}
    for name, recipe in recipes.items():
        runs[name] = run_recipe(recipe, lambda *_: report(len(runs), total))
    facts, screens = facts_of(lesson, runs), list[Json]()
    for screen in lesson.screens:
        report(len(runs) + len(screens), total)
        screens.append(_toy(screen) if screen.toy else _screen(lesson, screen, runs, frame_of(screen.frame, facts)))
    fixed = {
        "title": lesson.title,
        "steps": [_step(lesson, step, facts, runs) for step in lesson.steps],
        "screens": screens,
        "tracks": {name: track_data(run) for name, run in runs.items()},
    }
    scale = 1.0
    while scale >= LEAST_SCALE:
        heavy = _footage(lesson, runs, facts, scale, lambda *_: report(total - 1, total))
        if len(page := _page(lesson, fixed | heavy)) < MOST_BYTES:
            return page
        scale *= 0.8 * math.sqrt(MOST_BYTES / len(page))
    raise InputError(
        f"This lesson does not fit in {MOST_BYTES // 10**6} MB. Use fewer steps, or shorter ranges of frames."
    )


def _page(lesson: Lesson, data: Json) -> bytes:
    assets = APP_FOLDER / "assets"
    page = Template((assets / "lesson.html").read_text("utf-8")).substitute(
        title=escape(lesson.title),
        data=base64.b64encode(gzip.compress(json.dumps(data, separators=(",", ":")).encode(), 6, mtime=0)).decode(),
        plotly=plotly_script().read_text("utf-8"),
        script=player_script() + (assets / "lesson.js").read_text("utf-8"),
    )
    return page.encode(errors="replace")


def _step(lesson: Lesson, step: Step, facts: Facts, runs: Mapping[str, Run]) -> Json:
    """The question and the answer are HTML. All else is text."""

    def markup(text: str) -> str:
        if lesson.own:
            return escape(text).replace("\n", "<br>")
        return MarkdownIt("commonmark", {"html": False}).renderInline(filled(text, facts))

    usual, rules = all(holds(claim, facts) for claim in step.claims), ""
    if step.task:
        rules = Exercise(step.task, runs[step.before.runs[0]].recipe).rules + " TrackLens runs and checks it."
    return {
        "title": step.title,
        "question": markup(step.question),
        "answer": markup(step.answer if usual else unusual(step)),
        "choices": step.choices,
        "correct": step.correct * usual,
        "rules": rules,
    }


def _screen(lesson: Lesson, screen: Screen, runs: Mapping[str, Run], frame: int) -> Json:
    shown, labels = [runs[name] for name in screen.runs], [lesson.runs[name].label for name in screen.runs]
    focus, sequence = focus_of(screen, shown[0], frame), shown[0].sequence
    panel = panel_of(screen, focus)
    drawn = on_player(panel, focus)
    player = player_spec(sequence, shown, screen.runs, labels, marks_of(screen, shown[0])) | {
        "truth": None if sequence.truth is None else listed(sequence.truth),
        "shapes": [shape.to_json() for shape in drawn["shapes"]],
        "legends": [legend_json(*each) for each in drawn.get("legends", ())],
        "frame": focus.frame,
        "overlays": screen.overlays,
        "play": screen.play,
    }
    charts = [overlap_figure(shown, labels)] * (screen.view == OVERLAP_VIEW)
    charts += [timeline(shown[0]) for timeline in panel.timelines] if panel else []
    cards = [
        {"picture": card_picture(card, focus), "title": card.title, "source": card.source, "numbers": card.numbers}
        for card in (panel.cards if panel else ())
    ]
    over_time = [_chart(each) | {"time": True} for each in charts]
    return _beside(panel) | {"player": player, "video": sequence.fingerprint, "cards": cards, "timelines": over_time}


def _toy(screen: Screen) -> Json:
    """Every choice, on the points as they start."""
    toy, states = toys()[screen.toy], {}
    for chosen in product(*toy.choices.values()):
        panel, drawn = toy.shown(toy.points, chosen)
        states[",".join(chosen)] = _beside(panel) | {"toy": drawn}
    rows = [[label, list(options.items())] for label, options in toy.choices.items()]
    return {"rows": rows, "chosen": toy.chosen(screen.choice), "states": states}


def _beside(panel: Panel | None) -> Json:
    if panel is None:
        return {}
    figure = panel.figure and _chart(panel.figure)
    return {"figure": figure, "note": panel.note, "equation": panel.equation and convert(panel.equation)}


def _chart(figure: Figure) -> Json:
    height = figure.layout.height or HEIGHT
    return {"figure": figure.to_json(validate=False), "height": height, "stretch": True, "name": "chart"}


def _footage(lesson: Lesson, runs: Mapping[str, Run], facts: Facts, scale: float, progress: Progress) -> Json:
    clips: dict[str, Sequence] = {}
    layers: dict[str, Json] = {}
    used: list[list[str]] = []
    for screen in lesson.screens:
        used.append([])
        for run in [runs[name] for name in screen.runs[:1]]:
            clips[run.sequence.fingerprint], count = run.sequence, min(round(LAYER_FRAMES * scale), len(run))
            first = min(max(frame_of(screen.frame, facts) - count // 3, 0), len(run) - count)
            for name in [name for name in reversed(layer_titles(run)) if name in screen.layers]:
                used[-1].append(key := f"{run.key} {name} {first}")
                layers[key] = layers.get(key) or _layer(map_layer(run, name), range(first, first + count), run)
    videos = {key: base64.b64encode(embedded_video(clip, progress, scale)).decode() for key, clip in clips.items()}
    return {"videos": videos, "layers": layers, "layersOf": used}


def _layer(layer: Layer, frames: range, run: Run) -> Json:
    start = run.sequence.start
    part = f", frames {start + frames[0]} to {start + frames[-1]}" * (len(frames) < len(run))
    stored = {frame: [[shape.to_json() for shape in layer.shapes(frame)]] for frame in frames}
    return legend_json(layer.label + part, layer.bar) | {
        "url": f"{layer.key} {frames[0]}",
        "chunk": 1,
        "stored": stored,
    }
