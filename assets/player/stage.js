// The picture with everything drawn on it, in one pane or in one pane for each run.

import { Tip, clamp, element, freshContext } from "./common.js";
import { colorBar } from "./controls.js";
import { dragged, gripAt, gripCursor, paintHandles } from "./editor.js";
import { centre, describeFrame, hitAt, paintRegion, paintRun, paintShapes, plate, screenBox } from "./paint.js";

const ZOOM_CONTEXT = 2; // Zoomed in, a pane spans this many of the target's longer side.
const ZOOM_STEADYING = 6; // The camera follows the target's mean over this many frames either way.
const DRAG_START = 4; // Screen pixels that tell a drag from a click.

export const paneColumns = (count) => Math.ceil(Math.sqrt(count));

export class Stage {
  constructor(player) {
    this.player = player;
    this.views = [];
    this.canvas = element("canvas", { role: "img", ariaLabel: "The current frame, with overlays" });
    this.note = element("div", { role: "status" });
    this.legends = element("div", { className: "tl-layers" });
    const notes = element("div", { className: "tl-notes" }, this.note, this.legends);
    this.node = element("div", { className: "tl-stage" }, this.canvas, notes);
    this.tip = new Tip(this.node);
    this.canvas.onpointerdown = (event) => this.#press(event);
    this.canvas.onpointermove = (event) => (this.drag ? this.#drag(event) : this.#hover(event));
    this.canvas.onpointerup = (event) => this.#release(event);
    this.canvas.onpointerleave = () => this.#outline(null);
    this.canvas.onpointercancel = () => {
      this.drag = null;
      this.draw();
    };
  }

  resize() {
    this.size = [this.node.clientWidth, this.node.clientHeight];
    this.draw();
  }

  draw() {
    const { footage, runs, sideBySide } = this.player;
    if (!this.size?.[0] || !footage) return;
    const [width, height] = this.size;
    const context = freshContext(this.canvas, width, height);
    const panes = sideBySide && runs.length ? runs.map((run) => [run]) : [runs];
    const columns = paneColumns(panes.length);
    const [across, down] = [width / columns, height / Math.ceil(panes.length / columns)];
    const gap = panes.length > 1 ? 1 : 0;
    this.views = panes.map((paneRuns, index) => {
      const [left, top] = [(index % columns) * across + gap, Math.floor(index / columns) * down + gap];
      const view = this.#view({ left, top, width: across - 2 * gap, height: down - 2 * gap }, paneRuns);
      context.save();
      context.beginPath();
      context.rect(view.left, view.top, view.width, view.height);
      context.clip();
      if (footage.picture) this.#drawPane(context, view, paneRuns);
      context.restore();
      return view;
    });
    this.#writeNotes();
  }

  #writeNotes() {
    const { footage, spec, shapesFrame } = this.player;
    const usual = footage.picture ? [spec.hint, footage.notice].filter(Boolean).join("\n") : "Opening the clip…";
    const note = footage.problem || usual;
    if (this.note.textContent !== note) this.note.textContent = note;
    this.note.hidden = !note || Boolean(this.drag);
    this.legends.hidden = !spec.legends.length || footage.shown !== shapesFrame;
    if (this.listed !== spec.legends) this.legends.replaceChildren(...(this.listed = spec.legends).map(colorBar));
  }

  #view(pane, runs) {
    const { width, height } = this.player.footage.clip;
    const type = clamp(pane.width / 58, 12, 22);
    const whole = Math.min(pane.width / width, pane.height / height);
    if (this.drag?.view.left === pane.left && this.drag.view.top === pane.top) return this.drag.view; // Held still.
    const target = this.player.overlays.zoom ? this.#target(runs) : null;
    const close = target && Math.min(pane.width, pane.height) / (ZOOM_CONTEXT * Math.max(target[2], target[3]));
    const scale = target ? Math.max(whole, close) : whole;
    const [cx, cy] = target ? centre(target) : [width / 2, height / 2];
    const place = (room, length, middle) =>
      length * scale <= room ? (room - length * scale) / 2 : clamp(room / 2 - middle * scale, room - length * scale, 0);
    return {
      ...pane,
      type,
      scale,
      x: pane.left + place(pane.width, width, cx),
      y: pane.top + place(pane.height, height, cy),
    };
  }

  #target(runs) {
    const frame = Math.max(this.player.footage.shown, 0);
    const { path, truth } = this.player;
    const track = path.editing && path.data.boxes[frame] ? path.data.boxes : (runs[0]?.boxes ?? truth ?? []);
    const near = track.slice(Math.max(frame - ZOOM_STEADYING, 0), frame + ZOOM_STEADYING + 1).filter(Boolean);
    if (!near.length) return this.player.spec.box;
    const mean = [0, 1, 2, 3].map((part) => near.reduce((sum, box) => sum + box[part], 0) / near.length);
    const now = track[frame] ?? mean;
    return Math.hypot(now[0] - mean[0], now[1] - mean[1]) < Math.sqrt(now[2] * now[3]) ? mean : now;
  }

  #drawPane(context, view, runs) {
    const { player } = this;
    const { picture, shown: frame, clip } = player.footage;
    const { overlays, spec, path } = player;
    context.drawImage(picture.image, 0, 0, picture.width, picture.height, ...screenBox(view, [0, 0, clip.width, clip.height]));
    context.globalAlpha = player.opacity;
    paintShapes(context, view, player.layerShapes());
    context.globalAlpha = 1;
    const isMap = (shape) => shape.kind === "picture";
    paintShapes(context, view, player.frameShapes().filter(isMap));
    const truth = player.truth?.[frame];
    if (overlays.truth && truth && !path.editing) {
      paintShapes(context, view, [{ kind: "rect", box: truth, color: PALETTE.truth, dashed: true }]);
    }
    if (path.editing) path.paintOthers(context, view, frame);
    const alone = player.runs.length === 1;
    runs.toReversed().forEach((run) => paintRun(context, view, run, frame, overlays, alone));
    paintShapes(
      context,
      view,
      player.frameShapes().filter((shape) => !isMap(shape)),
    );
    if (this.region && [...player.layerShapes(), ...player.frameShapes()].includes(this.region.shape)) {
      paintRegion(context, view, this.region);
    }
    const editable = this.drag?.result ?? player.editableBox();
    const color = path.editing ? path.spec.color : PALETTE.probe;
    const dashed = path.editing && !path.keys.has(frame);
    if (editable) paintShapes(context, view, [{ kind: "rect", box: editable, color, dashed, fill: dashed ? 0 : 0.1 }]);
    if (editable && spec.editing) paintHandles(context, view, editable, color);

    let y = view.top + 8;
    if (path.editing) y += plate(context, view, path.describe(frame), view.left + 8, y, { dot: color }) + 3;
    for (const run of runs) {
      const text = [run.label, overlays.status && describeFrame(run, frame)].filter(Boolean).join("  ·  ");
      const dot = alone ? PALETTE.statuses[run.statuses[frame]] : run.color;
      if (text) y += plate(context, view, text, view.left + 8, y, { dot }) + 3;
    }
  }

  #viewAt({ offsetX: x, offsetY: y }) {
    return this.views.findLast((view) => x >= view.left && y >= view.top) ?? this.views[0];
  }

  #point(event, view) {
    const corner = this.canvas.getBoundingClientRect();
    return [(event.clientX - corner.left - view.x) / view.scale, (event.clientY - corner.top - view.y) / view.scale];
  }

  #hover(event) {
    const { player } = this;
    const view = this.#viewAt(event);
    if (!view) return;
    const point = this.#point(event, view);
    const grip = gripAt(player.editableBox(), point, view.scale, event.pointerType);
    this.canvas.style.cursor = player.spec.editing ? gripCursor(grip) : player.spec.probing ? "crosshair" : "pointer";
    const hit = hitAt(this.canvas.getContext("2d"), [...player.layerShapes(), ...player.frameShapes()], point);
    this.tip.show(hit?.tip ?? "", event.offsetX, event.offsetY);
    this.#outline(hit?.shape.outlined ? hit : null);
  }

  #outline(region) {
    if (region?.shape === this.region?.shape && region?.label === this.region?.label) return;
    this.region = region;
    this.draw();
  }

  #press(event) {
    const { player } = this;
    const view = this.#viewAt(event);
    if (event.button || !event.isPrimary || !view || !player.footage.picture) return;
    if (player.spec.editing || player.spec.probing) player.pause();
    const [from, box] = [this.#point(event, view), player.editableBox()];
    this.drag = { view, from, box, grip: gripAt(box, from, view.scale, event.pointerType), moved: false, result: null };
    this.canvas.setPointerCapture(event.pointerId);
  }

  #drag(event) {
    const { drag, player } = this;
    const to = this.#point(event, drag.view);
    drag.moved ||= Math.hypot(to[0] - drag.from[0], to[1] - drag.from[1]) * drag.view.scale > DRAG_START;
    if (!drag.moved || !player.spec.editing) return;
    drag.result = dragged(drag.box, drag.grip, drag.from, to, player.footage.clip);
    this.draw();
  }

  #release(event) {
    const { drag, player } = this;
    if (!drag) return;
    this.#drag(event);
    this.drag = null;
    if (event.pointerType === "touch" && !drag.moved) this.#hover(event); // A finger cannot hover.
    const [x, y] = drag.from;
    const { width, height } = player.footage.clip;
    if (drag.result) player.commitBox(drag.result);
    else if (!drag.moved && player.spec.probing) {
      if (x >= 0 && y >= 0 && x < width && y < height) player.send("click", { x, y });
    } else if (!drag.moved && !player.spec.editing) player.togglePlay();
    this.draw();
  }
}
