// The strip under the picture: confidence and overlap over time, status, events and marks. Dragging it seeks.

import { Tip, clamp, element, freshContext } from "./common.js";
import { describeFrame } from "./paint.js";
import { STATES } from "./path.js";

const LANE = 6;
const PATH_LANE = 22; // Under everything else, while a path is being corrected.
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
    const properties = { className: "tl-track", role: "slider", ariaLabel: "Timeline", tabIndex: 0 };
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
    const { runs, spec, path } = this.player;
    const slack = (3 * this.count) / this.width;
    const marks = spec.marks.filter((mark) => frame >= mark.start - slack && frame <= mark.stop + slack);
    const lines = runs.map((run) => {
      const events = Object.keys(run.events).filter((name) => run.events[name].includes(frame));
      return [run.label, describeFrame(run, frame), ...events].filter(Boolean).join("  ·  ");
    });
    const heading = [`Frame ${spec.clip.start + frame}`, path.editing && path.describe(frame)];
    return [...heading, ...lines, ...marks.map((mark) => mark.label)].filter(Boolean).join("\n");
  }

  move(frame) {
    this.needle.style.transform = `translateX(${this.#x(frame)}px)`;
    this.track.ariaValueNow = this.player.spec.clip.start + frame;
  }

  draw() {
    const { runs, spec, footage, path } = this.player;
    if (!spec) return;
    this.track.classList.toggle("tl-bare", !spec.runs.length);
    this.track.style.paddingBottom = path.editing && spec.runs.length ? `${PATH_LANE}px` : "";
    Object.assign(this.track, { ariaValueMin: spec.clip.start, ariaValueMax: spec.clip.start + this.count - 1 });
    this.width = this.track.clientWidth;
    const context = freshContext(this.canvas, this.width, this.track.clientHeight);
    const height = this.track.clientHeight - path.editing * PATH_LANE;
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
      for (const name of spec.events ? ["paused", "update", "update rejected", "drift", "recovery"] : []) {
        for (const frame of runs[0].events[name] ?? []) {
          const half = name === "paused" ? 0 : Math.max(0.5 - this.count / this.width, 0);
          band(frame + half, frame - half, floor + LANE + 1, LANE + 1, PALETTE.events[name]);
          keys.set(name === "drift" ? "alarm" : name, [PALETTE.events[name], "tick"]); // Marks name true drift.
        }
      }
    }
    // While a path is being corrected, the run's lanes are named by hovering alone.
    this.#list(new Map([...(path.editing ? this.#path(context, band, height + PATH_LANE / 2) : keys), ...marks]));
    this.move(Math.max(footage.shown, 0));
  }

  /** Draw the path's lane about the line `y`: thick where it has a box. Returns its entries for the legend. */
  #path(context, band, y) {
    const { data, keys, spec } = this.player.path;
    const colors = { s: spec.color, u: PALETTE.neutral, m: PALETTE.neutral };
    const listed = new Map();
    const looks = [...data.states].map((state, frame) => state + (data.boxes[frame] || state === "m" ? "+" : "-"));
    for (const [[state, boxed], first, last] of stretches(looks)) {
      if (!(state in STATES)) continue;
      const depth = boxed === "+" ? 8 : 2;
      band(first, last, y - depth / 2, depth, colors[state], state === "m" ? 0.3 : 1);
      if (state === "u") for (let x = this.#x(first); x < this.#x(last); x += 5) context.clearRect(x, y - 4, 1.5, 8);
      if (state !== "m") listed.set(STATES[state], [colors[state], state === "u" ? "hatch" : "band"]);
      if (boxed === "-") listed.set("not visible", [spec.color, "line"]);
    }
    for (const [frame, box] of keys) {
      const diamond = new Path2D(`M${clamp(this.#x(frame), 6, this.width - 6)} ${y - 8}l6 8-6 8-6-8z`);
      Object.assign(context, { fillStyle: box ? spec.color : "#fff", strokeStyle: "#1b1e28", lineWidth: 1.2 });
      context.fill(diamond);
      context.stroke(diamond);
      listed.set("key frame", [spec.color, "diamond"]);
    }
    return new Map([...listed].sort());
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
      swatch.style.backgroundColor = color;
      return element("span", {}, swatch, name);
    });
    this.legend.replaceChildren(...items);
  }
}
