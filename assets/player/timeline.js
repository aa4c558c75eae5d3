// The strip under the picture: confidence and overlap over time, status, events and marks. Dragging it seeks.

import { Tip, clamp, element, freshContext } from "./common.js";
import { describeFrame } from "./paint.js";

const LANE = 6;
const MARKS_LISTED = 2; // In the legend. Hovering names every one.

/** Stretches of equal values, as [value, first, last]. */
function stretches(values) {
  const found = [];
  values.forEach((value, frame) => {
    if (found.at(-1)?.[0] === value) found.at(-1)[2] = frame;
    else found.push([value, frame, frame]);
  });
  return found;
}

export class Timeline {
  constructor(player) {
    this.player = player;
    this.canvas = element("canvas");
    this.needle = element("div", { className: "tl-needle" });
    const properties = { className: "tl-track", role: "slider", ariaLabel: "Timeline", ariaValueMin: 0, tabIndex: 0 };
    this.track = element("div", properties, this.canvas, this.needle);
    this.legend = element("div", { className: "tl-legend" });
    this.node = element("div", { className: "tl-timeline" }, this.track, this.legend);
    this.tip = new Tip(this.track);
    this.track.onpointerdown = (event) => {
      this.track.setPointerCapture(event.pointerId);
      player.seek(this.#frameAt(event));
    };
    this.track.onpointermove = (event) => {
      const frame = this.#frameAt(event);
      if (this.track.hasPointerCapture(event.pointerId)) player.seek(frame);
      this.tip.show(this.#describe(frame), this.#x(frame), 4);
    };
  }

  get count() {
    return this.player.spec.clip.count;
  }

  #x(frame) {
    return ((frame + 0.5) / this.count) * this.width;
  }

  #frameAt(event) {
    const { left, width } = this.track.getBoundingClientRect();
    return clamp(Math.floor(((event.clientX - left) / width) * this.count), 0, this.count - 1);
  }

  #describe(frame) {
    const { runs, spec } = this.player;
    const slack = (3 * this.count) / this.width;
    const marks = spec.marks.filter((mark) => frame >= mark.start - slack && frame <= mark.stop + slack);
    const lines = runs.map((run) => {
      const events = Object.keys(run.events).filter((name) => run.events[name].includes(frame));
      return [run.label, describeFrame(run, frame), ...events].filter(Boolean).join("  ·  ");
    });
    return [`Frame ${frame}`, ...lines, ...marks.map((mark) => mark.label)].filter(Boolean).join("\n");
  }

  move(frame) {
    this.needle.style.transform = `translateX(${this.#x(frame)}px)`;
    this.track.ariaValueNow = frame;
  }

  draw() {
    const { runs, spec, footage } = this.player;
    if (!spec) return;
    this.track.classList.toggle("tl-bare", !spec.runs.length);
    this.track.ariaValueMax = this.count - 1;
    this.width = this.track.clientWidth;
    const height = this.track.clientHeight;
    const context = freshContext(this.canvas, this.width, height);
    const [keys, marks] = [new Map(), new Map()];
    const band = (first, last, top, depth, color, opacity = 1) => {
      Object.assign(context, { fillStyle: color, globalAlpha: opacity });
      const length = Math.max(this.#x(last + 1) - this.#x(first), 1.5);
      context.fillRect(this.#x(first - 0.5), top, length, depth);
      context.globalAlpha = 1;
    };

    for (const { start, stop, color, label } of spec.marks) {
      if (label && marks.size < MARKS_LISTED) marks.set(label, [color, stop > start ? "band" : "tick"]);
      band(start, stop, 0, height, color, stop > start ? 0.16 : 1);
      band(start, stop, 0, 3, color);
    }
    const floor = height - (runs.length === 1 ? 2 * LANE + 3 : 3);
    for (const [name, values, color] of this.#curves()) {
      this.#curve(context, values, color, floor, runs.length === 1 && name === "confidence");
      keys.set(name, [color, "line"]);
    }
    if (runs.length === 1) {
      for (const [status, first, last] of stretches(runs[0].statuses)) {
        if (status === "tracking") continue;
        band(first, last, floor + 1, LANE - 1, PALETTE.statuses[status]);
        keys.set(status, [PALETTE.statuses[status], "band"]);
      }
      for (const name of ["paused", "update", "update rejected", "drift", "recovery"]) {
        for (const frame of runs[0].events[name] ?? []) {
          const half = name === "paused" ? 0 : Math.max(0.5 - this.count / this.width, 0);
          band(frame + half, frame - half, floor + LANE + 1, LANE + 1, PALETTE.events[name]);
          keys.set(name === "drift" ? "alarm" : name, [PALETTE.events[name], "tick"]); // Marks name true drift.
        }
      }
    }
    for (const [frame, present] of spec.keyframes ?? []) {
      const [x, y] = [this.#x(frame), height / 2];
      context.fillStyle = present ? PALETTE.truth : PALETTE.neutral;
      context.fill(new Path2D(`M${x} ${y - 7}l6 7-6 7-6-7z`));
      keys.set(present ? "key frame" : "target absent", [context.fillStyle, "band"]);
    }
    this.#list(new Map([...keys, ...marks]));
    this.move(Math.max(footage.shown, 0));
  }

  #curves() {
    const { runs, truth } = this.player;
    if (runs.length === 1) {
      const overlap = truth ? [["overlap", runs[0].overlaps, PALETTE.truth]] : [];
      return [["confidence", runs[0].confidences, PALETTE.object], ...overlap];
    }
    const [name, series] = truth ? ["overlap", "overlaps"] : ["confidence", "confidences"];
    return runs.map((run, index) => [index ? run.label : `${name}: ${run.label}`, run[series], run.color]);
  }

  #curve(context, values, color, floor, filled) {
    for (const [known, first, last] of stretches(values.map((value) => value !== null))) {
      if (!known) continue;
      const path = new Path2D();
      for (let frame = first; frame <= last; frame++) path.lineTo(this.#x(frame), floor - values[frame] * (floor - 5));
      Object.assign(context, { strokeStyle: color, lineWidth: 1.6, lineJoin: "round" }).stroke(path);
      if (!filled) continue;
      path.lineTo(this.#x(last), floor);
      path.lineTo(this.#x(first), floor);
      Object.assign(context, { fillStyle: color, globalAlpha: 0.13 }).fill(path);
      context.globalAlpha = 1;
    }
  }

  #list(keys) {
    const items = [...keys].map(([name, [color, form]]) => {
      const swatch = element("i", { className: `tl-key-${form}` });
      swatch.style.background = color;
      return element("span", {}, swatch, name);
    });
    this.legend.replaceChildren(...items);
  }
}
