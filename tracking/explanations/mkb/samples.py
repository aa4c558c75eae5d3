"""What MKB remembers: its support vectors, the queue, and where both lie in feature space."""

import numpy as np
import plotly.graph_objects as go
from numpy.typing import NDArray

from tracking.explanations.mkb import names
from tracking.explanations.mkb.names import KERNEL_TITLES, PAPER, SVM_TITLES
from tracking.explanations.parts.common import example_outlines, pose_columns, result_pose, side_color
from tracking.figures import style
from tracking.figures.inspection.board import HEIGHT, Board, aspect_of, key
from tracking.figures.inspection.panel import Focus, Panel, frames_with
from tracking.figures.inspection.sheet import Tile
from tracking.figures.shapes import Json
from tracking.runs import Run
from tracking.trackers.mkb.parameters import SVM_NAMES
from tracking.trackers.mkb.samples import Samples
from tracking.trackers.mkb.tracker import MkbInternals
from tracking.trackers.parts.poses import Floats
from tracking.trackers.protocol import Event

SIDES = key(("target", style.OBJECT), ("background", style.BACKGROUND))


def _tiles(
    run: Run, samples: Samples, weights: NDArray[np.floating] | None = None, new_after: float = np.inf
) -> list[Tile]:
    tiles = []
    for position, (image, label, frame) in enumerate(zip(samples.patches, samples.labels, samples.frames, strict=True)):
        number, share = run.sequence.start + frame, None
        tip = f"{'target' if label > 0 else 'background'}, from frame {number}"
        if weights is not None:
            tip, share = f"{tip}<br>weight {weights[position]:.3g}", weights[position] / (weights.max() or 1)
        tiles.append(
            Tile(
                np.ascontiguousarray(image),
                side_color(label > 0),
                tip,
                "+" * bool(frame > new_after) + str(number),
                share,
            )
        )
    return tiles


def support_vectors(run: Run, frame: int, svm: str | None = None) -> go.Figure:
    """The support vectors that scored this frame. Their weight is α in one `svm`, or else its mean under β."""
    focus, one = Focus(run, frame), names.svm_index(svm)
    internals, earlier, board = focus.of(MkbInternals), PAPER.earlier(focus), Board()
    pool, betas = internals.model.pool, internals.model.betas
    alphas = np.abs(betas @ pool.coefficients / betas.sum() if one is None else pool.coefficients[one])
    used = np.flatnonzero(alphas)
    order = used[np.lexsort((pool.samples.frames[used], -pool.samples.labels[used]))]
    samples, new_after = pool.samples[order], earlier.updated_on if earlier else np.inf
    new = samples.frames > new_after
    title = f"<b>{len(samples)} support vectors</b>" + f", {new.sum()} of them (+) from the last update" * bool(earlier)
    sheet = board.sheet((0, 0, 640, HEIGHT), f"{title}   {SIDES}")
    sheet.tiles(_tiles(run, samples, alphas[order], new_after), aspect_of(internals.box))
    return board.figure(
        {"frame": run.sequence.start + samples.frames, "label": samples.labels, "weight": alphas[order], "new": new}
    )


def sample_queue(run: Run, frame: int) -> go.Figure:
    """The samples that wait for the next update. On a frame that ends with an update, those that it used."""
    focus, board = Focus(run, frame), Board()
    internals = focus.of(MkbInternals)
    if internals.samples and internals.learned.updated_on == internals.index:
        samples, title = (
            Samples.joined([*internals.model.queue, internals.samples]),
            "samples went into the update after this frame",
        )
    elif internals.learned.queue:
        samples, title = Samples.joined(internals.learned.queue), "samples wait for the next update"
    else:
        board.paper.write(1, 10, "<b>The queue is empty</b>, because nothing has been learned since the last update")
        return board.figure({"frame": [], "label": []})
    sheet = board.sheet((0, 0, 640, HEIGHT), f"<b>{len(samples)} {title}</b>   {SIDES}")
    sheet.tiles(_tiles(run, samples), aspect_of(internals.box))
    return board.figure(
        {"frame": run.sequence.start + samples.frames, "label": samples.labels, **pose_columns(samples.poses)}
    )


def sample_projection(run: Run, frame: int, svm: str | None = None) -> go.Figure:
    """An SVM's support vectors, μ⁺, μ⁻ and this frame's particles in two dimensions. By default, the heaviest SVM's.

    One axis runs from μ⁻ to μ⁺. The other is the direction across it along which the support vectors differ most.
    """
    internals, one = Focus(run, frame).of(MkbInternals), names.svm_index(svm)
    pool, search = internals.model.pool, internals.search
    index = int(internals.model.betas.argmax()) if one is None else one
    feature = index // len(KERNEL_TITLES)
    vectors, signs = pool.samples.features[feature], np.sign(pool.coefficients[index])
    means = pool.averages.reshape(len(SVM_NAMES), 2, -1)[index] @ vectors
    candidates = search.scorer.describe(np.vstack([search.passes[0].poses, search.pose]))[feature]
    plane = _plane(vectors, means)
    groups = (
        ("particle", candidates[:-1], {"color": style.NEUTRAL, "size": 5, "opacity": 0.6}),
        ("background", vectors[signs < 0], {"color": style.BACKGROUND, "size": 9}),
        ("target", vectors[signs > 0], {"color": style.OBJECT, "size": 9}),
        ("μ⁻", means[1:], {"color": style.BACKGROUND, "size": 22, "symbol": "x", "line": {"width": 2}}),
        ("μ⁺", means[:1], {"color": style.OBJECT, "size": 22, "symbol": "x", "line": {"width": 2}}),
        ("find", candidates[-1:], {"color": style.ACCENT, "size": 20, "symbol": "star", "line": {"width": 1}}),
    )
    places = {name: (points - means.mean(axis=0)) @ plane for name, points, _ in groups}
    traces: list[Json] = []
    for name, _, marker in groups:
        trace = {"x": places[name][:, 0], "y": places[name][:, 1], "name": name, "marker": marker, "hoverinfo": "name"}
        named = {"mode": "markers+text", "text": f"<b>{name}</b>", "textposition": "top center", "cliponaxis": False}
        traces.append(trace | (named if marker["size"] >= 20 else {"mode": "markers"}))  # type: ignore[operator]
    board = Board()
    title = f"<b>{SVM_TITLES[index]}</b>   {SIDES}   " + key(("particles", style.NEUTRAL))
    x = {"title": "Along the line from μ⁻ to μ⁺", "zerolinecolor": style.NEUTRAL}
    board.plot((0, 0, 640, HEIGHT), title, *traces, x=x, y={"zeroline": False})
    along, across = np.concatenate([*places.values()]).T
    kinds = [name for name, points in places.items() for _ in points]
    return board.figure({"kind": kinds, "along": along, "across": across})


def _plane(vectors: Floats, means: Floats) -> Floats:
    """(length, 2): two unit directions at right angles."""
    along = (means[0] - means[1]) / (np.linalg.norm(means[0] - means[1]) + 1e-12)
    rest = vectors - vectors.mean(axis=0)
    rest -= np.outer(rest @ along, along)
    mix = np.linalg.eigh(rest @ rest.T)[1][:, -1]
    across = mix @ rest * np.sign(mix[0] or 1)  # Either sign would do, but it should not flip between frames.
    return np.column_stack([along, across / (np.linalg.norm(across) + 1e-12)])


def queue_panel(focus: Focus) -> Panel:
    internals = focus.of(MkbInternals)
    emptied = r" \text{ (just emptied)}" * (internals.learned.updated_on == focus.frame)
    return Panel(
        "Each frame adds its result and a few wrong boxes to the queue, and when it is full the SVMs are retrained on "
        "it. The number under a patch is its frame.",
        rf"\text{{frames in }} Q = {len(internals.learned.queue)}{emptied}, \quad T_u = "
        rf"{internals.model.settings.update_interval}",
        sample_queue(focus.run, focus.frame),
        shapes=example_outlines(PAPER.examples(internals)),
        stops=frames_with(focus.run, Event.UPDATE),
    )


def vectors_panel(focus: Focus) -> Panel:
    internals, chosen = focus.of(MkbInternals), names.chosen_svm(focus)
    model, svm = internals.model, int(internals.model.betas.argmax()) if chosen is None else chosen
    output = internals.scorer_of(result_pose(internals)).respond(result_pose(internals)[None]).outputs[svm, 0]
    return Panel(
        "These patches are all that the SVMs remember, each with its weight as a bar and the frame that it came from: "
        "background among the orange ones means drift.",
        rf"h_\text{{{SVM_TITLES[svm]}}}(\text{{result}}) = "
        rf"\sum_{{i=1}}^{{{np.count_nonzero(model.pool.coefficients[svm])}}}"
        rf" \alpha_i y_i K(x, x_i) {model.pool.biases[svm]:+.2f} = {output:+.2f}",
        support_vectors(focus.run, focus.frame, None if chosen is None else SVM_NAMES[chosen]),
        note=names.svm_note(focus, chosen),
        options=names.svm_options(model, "All SVMs"),
        stops=names.new_models(focus.run),
    )


def space_panel(focus: Focus) -> Panel:
    internals, chosen = focus.of(MkbInternals), names.chosen_svm(focus)
    svm = int(internals.model.betas.argmax()) if chosen is None else chosen
    responses = internals.search.scorer.respond(internals.search.pose[None])
    return Panel(
        "Every box is a point in feature space, here flattened to two dimensions: the search's find should lie among "
        "the target's support vectors, and most particles among the background's.",
        rf"|x - \mu^+| = {responses.to_positive[svm, 0]:.2f}, \quad |x - \mu^-| = "
        rf"{responses.to_negative[svm, 0]:.2f}, \quad A(\text{{find}}) = {responses.affinities[svm, 0]:.2f}",
        sample_projection(focus.run, focus.frame, SVM_NAMES[svm]),
        note=names.svm_note(focus, chosen) + names.lac_note(focus),
        options=names.svm_options(internals.model, "The heaviest SVM"),
        stops=names.new_models(focus.run),
    )
