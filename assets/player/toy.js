// Points that can be dragged over a field. The page computes the field, with the trackers' own functions.

import { clamp, element, freshContext, installStyles } from "./common.js";
import { colorBar } from "./controls.js";
import { decodeShapes } from "./layers.js";
import { onScreen, paintShapes } from "./paint.js";

const GRAB_PIXELS = 16;
const FIELD_MS = 200; // While a point is dragged, the field follows this often.

export class Toy {
  /** `listener("moved", {points, serial})` hears where the points are. Without one they stay put. */
  constructor(parent, listener) {
    installStyles();
    Object.assign(this, { listener, shapes: [], handles: [] });
    this.canvas = element("canvas", { role: "img", ariaLabel: "Points in a plane, over the classifier's field" });
    this.stage = element("div", { className: "tl-stage" }, this.canvas);
    this.legend = element("div", { className: "tl-layers" });
    this.node = parent.appendChild(element("div", { className: "tl-toy", toy: this }, this.stage, this.legend));
    if (listener) {
      this.canvas.onpointerdown = (event) => this.#press(event);
      this.canvas.onpointermove = (event) => this.#move(event);
      this.canvas.onpointerup = this.canvas.onpointercancel = () => this.#release();
    }
    this.observer = new ResizeObserver(() => this.#draw());
    this.observer.observe(this.stage);
  }

  close() {
    this.observer.disconnect();
    this.node.remove();
  }

  async update(spec) {
    this.spec = spec;
    const shapes = await decodeShapes(spec.shapes);
    if (spec !== this.spec) return;
    const ahead = this.held !== undefined || this.serial > (spec.acknowledged ?? 0);
    this.handles = spec.handles.map((handle, at) => ({ ...handle, at: (ahead && this.handles[at]?.at) || handle.at }));
    this.shapes = shapes;
    this.stage.style.aspectRatio = spec.size[0] / spec.size[1];
    this.legend.replaceChildren(colorBar(spec.legend));
    this.#draw();
  }

  get view() {
    const [{ clientWidth: width, clientHeight: height }, [across, down]] = [this.stage, this.spec.size];
    const scale = Math.min(width / across, height / down);
    return { width, height, scale, x: (width - scale * across) / 2, y: (height - scale * down) / 2, type: 15 };
  }

  #draw() {
    if (!this.spec) return;
    const { view } = this;
    const context = freshContext(this.canvas, view.width, view.height);
    paintShapes(context, view, this.shapes);
    Object.assign(context, { strokeStyle: "#12141c", lineWidth: 2, textAlign: "center", textBaseline: "middle" });
    context.font = `600 ${3.6 * view.scale}px system-ui, sans-serif`;
    for (const { at, radius, color, label, square } of this.handles) {
      const [[x, y], reach] = [onScreen(view, at), radius * view.scale];
      context.beginPath();
      context.roundRect(x - reach, y - reach, 2 * reach, 2 * reach, square ? 2 : reach);
      Object.assign(context, { fillStyle: color }).fill();
      context.stroke();
      Object.assign(context, { fillStyle: "#12141c" }).fillText(label, x, y + 1);
    }
  }

  #nearest({ offsetX: x, offsetY: y }) {
    const { view } = this;
    const gaps = this.handles.map(({ at, radius }) => {
      const [across, down] = onScreen(view, at);
      return Math.hypot(across - x, down - y) - radius * view.scale;
    });
    const least = Math.min(...gaps);
    return least < GRAB_PIXELS ? gaps.indexOf(least) : undefined;
  }

  #press(event) {
    this.held = this.#nearest(event);
    if (this.held !== undefined) this.canvas.setPointerCapture(event.pointerId);
  }

  #move(event) {
    if (this.held === undefined) {
      this.canvas.style.cursor = this.#nearest(event) === undefined ? "" : "grab";
      return;
    }
    const [{ view }, handle] = [this, this.handles[this.held]];
    const wanted = [(event.offsetX - view.x) / view.scale, (event.offsetY - view.y) / view.scale];
    handle.at = wanted.map((part, axis) => clamp(Math.round(part), handle.limits[0][axis], handle.limits[1][axis]));
    this.#draw();
    if (!(Date.now() < this.serial + FIELD_MS)) this.#report();
  }

  #release() {
    if (this.held !== undefined) this.#report();
    this.held = undefined;
  }

  #report() {
    this.serial = Date.now();
    this.listener("moved", { points: this.handles.flatMap(({ at }) => at), serial: this.serial });
  }
}
