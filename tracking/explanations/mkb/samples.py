"""What MKB remembers: its support vectors, the queue, and where both lie in feature space."""

import numpy as np
import plotly.graph_objects as go
from numpy.typing import NDArray

from tracking.explanations.mkb.names import FEATURE_TITLES, KERNEL_TITLES, SVM_TITLES
from tracking.explanations.parts.stages import example_outlines, pose_columns, side_color
from tracking.figures import style
from tracking.figures.inspection.board import HEIGHT, Board, aspect_of, key
from tracking.figures.inspection.panel import Focus, Panel, check_choice, frames_with, internals_of
from tracking.figures.inspection.sheet import Tile
from tracking.figures.shapes import Json
from tracking.runs import Run
from tracking.trackers.mkb.classifier import Classifier
from tracking.trackers.mkb.parameters import FEATURES, SVM_NAMES
from tracking.trackers.mkb.samples import Samples
from tracking.trackers.mkb.tracker import MkbInternals
from tracking.trackers.protocol import Event
from tracking.trackers.search.poses import Floats

SIDES = key(("target", style.OBJECT), ("background", style.BACKGROUND))


def sample_tiles(samples: Samples, weights: NDArray[np.floating] | None = None, dated: bool = False) -> list[Tile]:
    tiles = []
    for position, (image, label, frame) in enumerate(zip(samples.patches, samples.labels, samples.frames, strict=True)):
        tip, share = f"{'target' if label > 0 else 'background'}, from frame {frame}", None
        tip += ", mirrored" * bool(samples.mirrored[position])
        if weights is not None:
            tip, share = f"{tip}<br>weight {weights[position]:.3g}", weights[position] / (weights.max() or 1)
        tiles.append(Tile(image, side_color(label > 0), tip, str(frame) * dated, share))
    return tiles


def support_vectors(run: Run, frame: int, svm: str | None = None) -> go.Figure:
    """The support vectors that scored this frame. Their weight is α in one `svm`, or else its mean under β."""
    internals = internals_of(run, frame, MkbInternals)
    classifier = internals.model.classifier
    check_choice("SVM", svm or SVM_NAMES[0], SVM_NAMES)
    signed = classifier.coefficients[SVM_NAMES.index(svm)] if svm else classifier.betas @ classifier.coefficients
    used = np.flatnonzero(signed)
    order = used[np.lexsort((classifier.samples.frames[used], -classifier.samples.labels[used]))]
    samples, weights, board = classifier.samples[order], np.abs(signed[order]), Board()
    sheet = board.sheet((0, 0, 640, HEIGHT), f"<b>{len(samples)} support vectors</b>   {SIDES}")
    sheet.tiles(sample_tiles(samples, weights, dated=True), aspect_of(internals.box))
    return board.figure({"frame": samples.frames, "label": samples.labels, "weight": weights})


def sample_queue(run: Run, frame: int) -> go.Figure:
    """The samples that wait for the next update. On a frame that ends with an update, those that it used."""
    internals, board = internals_of(run, frame, MkbInternals), Board()
    if internals.training:
        seen, waiting = internals.training.samples, internals.model.queue
        first = waiting[0].frames[0] if waiting else internals.index
        samples, title = seen[np.flatnonzero(seen.frames >= first)], "samples went into this frame's update"
    elif internals.learned.queue:
        samples, title = Samples.joined([*internals.learned.queue]), "samples wait for the next update"
    else:
        board.paper.write(1, 10, "<b>The queue is empty</b>, because nothing has been learned since the last update")
        return board.figure({"frame": [], "label": []})
    sheet = board.sheet((0, 0, 640, HEIGHT), f"<b>{len(samples)} {title}</b>   {SIDES}")
    sheet.tiles(sample_tiles(samples, dated=True), aspect_of(internals.box))
    columns = {"frame": samples.frames, "label": samples.labels, "mirrored": samples.mirrored}
    return board.figure({**columns, **pose_columns(samples.poses)})


def leading_svm(classifier: Classifier, feature: str) -> int:
    """The feature's SVM that has the most weight."""
    first = FEATURES.index(feature) * len(KERNEL_TITLES)
    return first + int(classifier.betas[first : first + len(KERNEL_TITLES)].argmax())


def sample_projection(run: Run, frame: int, svm: str | None = None) -> go.Figure:
    """An SVM's support vectors, μ⁺, μ⁻ and this frame's particles in two dimensions. By default, the heaviest SVM's.

    One axis runs from μ⁻ to μ⁺. The other is the direction across it along which the support vectors differ most.
    """
    internals = internals_of(run, frame, MkbInternals)
    classifier, search = internals.model.classifier, internals.search
    svm = svm or SVM_NAMES[classifier.betas.argmax()]
    check_choice("SVM", svm, SVM_NAMES)
    index = SVM_NAMES.index(svm)
    feature = index // len(KERNEL_TITLES)
    vectors, signs = classifier.vectors[feature], np.sign(classifier.coefficients[index])
    means = classifier.mean_weights.reshape(len(SVM_NAMES), 2, -1)[index] @ vectors
    candidates = search.view.planes.describe(np.vstack([search.passes[0].poses, internals.pose]))[feature]
    plane = _plane(vectors, means)
    groups = (
        ("particle", candidates[:-1], {"color": style.NEUTRAL, "size": 5, "opacity": 0.6}),
        ("background", vectors[signs < 0], {"color": style.BACKGROUND, "size": 9}),
        ("target", vectors[signs > 0], {"color": style.OBJECT, "size": 9}),
        ("μ⁻", means[1:], {"color": style.BACKGROUND, "size": 22, "symbol": "x", "line": {"width": 2}}),
        ("μ⁺", means[:1], {"color": style.OBJECT, "size": 22, "symbol": "x", "line": {"width": 2}}),
        ("result", candidates[-1:], {"color": style.ACCENT, "size": 20, "symbol": "star", "line": {"width": 1}}),
    )
    places = {name: (points - means.mean(axis=0)) @ plane for name, points, _ in groups}
    traces: list[Json] = []
    for name, _, marker in groups:
        trace = {"x": places[name][:, 0], "y": places[name][:, 1], "name": name, "marker": marker, "hoverinfo": "name"}
        named = {"mode": "markers+text", "text": f"<b>{name}</b>", "textposition": "top center", "cliponaxis": False}
        traces.append(trace | (named if marker["size"] >= 20 else {"mode": "markers"}))  # type: ignore[operator]
    board = Board()
    title = f"<b>{SVM_TITLES[index]}</b>   {SIDES}   " + key(("particles", style.NEUTRAL))
    x = {"title": "From μ⁻ to μ⁺; the affinity A is least on the line between", "zerolinecolor": style.NEUTRAL}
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


def samples_panel(focus: Focus) -> Panel:
    run, frame = focus.run, focus.frame
    internals = internals_of(run, frame, MkbInternals)
    classifier, settings = internals.model.classifier, internals.model.settings
    options = {"vectors": "Support vectors", "queue": "Queue"}
    options |= {feature: f"{title} space" for feature, title in FEATURE_TITLES.items()}
    choice, stops = focus.chosen(options), frames_with(run, Event.UPDATE)
    if choice == "queue":
        waiting = f"{len(internals.learned.queue)}" + (r" \text{ (just emptied)}" if internals.training else "")
        return Panel(
            "Each frame adds its result and a few wrong boxes to the queue, and when it is full the SVMs are "
            "retrained on it; the number under a patch is its frame.",
            rf"\text{{frames in }} Q = {waiting}, \quad T_u = {settings.update_interval}",
            sample_queue(run, frame),
            shapes=example_outlines(internals),
            options=options,
            stops=stops,
        )
    svm = int(classifier.betas.argmax()) if choice == "vectors" else leading_svm(classifier, choice)
    responses = internals.view_of(internals.pose).respond(internals.pose[None])  # type: ignore[attr-defined]
    if choice == "vectors":
        return Panel(
            "These patches are all that the SVMs remember, each with its weight as a bar and the frame that it came "
            "from: background among the orange ones means drift.",
            rf"h_\text{{{SVM_TITLES[svm]}}}(\text{{result}}) = {classifier.gains[svm]:.2f} \sum_{{i=1}}^"
            rf"{{{np.count_nonzero(classifier.coefficients[svm])}}} \alpha_i y_i K(x, x_i)"
            rf" {classifier.biases[svm]:+.2f} = {responses.outputs[svm, 0]:+.2f}",
            support_vectors(run, frame),
            options=options,
            stops=stops,
        )
    return Panel(
        "Every box is a point in feature space, here flattened to two dimensions: the result should lie among the "
        "target's support vectors, and most particles among the background's.",
        rf"\|x - \mu^+\| = {responses.to_positive[svm, 0]:.2f}, \quad \|x - \mu^-\| = "
        rf"{responses.to_negative[svm, 0]:.2f}, \quad A(\text{{result}}) = {responses.affinities[svm, 0]:.2f}",
        sample_projection(run, frame, SVM_NAMES[svm]),
        options=options,
        stops=stops,
    )
