// A live camera, with the tracker's latest answer drawn over it. tracking/ui/camera.py is the other end.
// One picture is on its way at a time, so a slow link drops pictures and never queues them.

import { element, freshContext, installStyles, unpack } from "./common.js";
import { colorBar } from "./controls.js";
import { dragged } from "./editor.js";
import { decodeShapes } from "./layers.js";
import { paintShapes, plate } from "./paint.js";

const WISHED = { width: { ideal: 640 }, height: { ideal: 480 }, frameRate: { ideal: 30 } };
const LONGEST_SIDE = 960;
const MINUTE_MS = 60_000;
const PACE_FRAMES = 30;
const NO_CAMERA = "No camera was found. Connect one, and try again.";
const CAMERA_PROBLEMS = {
  NotAllowedError:
    "This page may not use the camera. Allow it with the icon beside the address, or in the system's privacy " +
    "settings, and try again.",
  NotFoundError: NO_CAMERA,
  OverconstrainedError: NO_CAMERA,
  NotReadableError: "The camera is in use. Close the other program that has it, and try again.",
};
const INSECURE =
  "Browsers give the camera only to a page on this computer or on HTTPS. Open TrackLens at localhost, " +
  "or ask the host for an https address.";

const action = (label, onclick) => element("button", { className: "tl-action", type: "button", onclick }, label);
const clock = (ms) => `${Math.floor(ms / 60_000)}:${String(Math.floor(ms / 1000) % 60).padStart(2, "0")}`;

export class Camera {
  constructor(parent, listener) {
    installStyles();
    Object.assign(this, { listener, phase: "off", take: [], pace: [], peak: 0, sheet: element("canvas") });
    this.video = element("video", { muted: true, playsInline: true });
    this.canvas = element("canvas", { role: "img", ariaLabel: "The camera's picture, with the tracker's box" });
    this.note = element("div", { role: "status" });
    this.legend = element("div", { className: "tl-layers" });
    const notes = element("div", { className: "tl-notes" }, this.note, this.legend);
    this.stage = element("div", { className: "tl-stage" }, this.video, this.canvas, notes);
    this.gauges = element("div", { className: "tl-gauges" });
    this.buttons = element("div");
    this.speed = element("div", { className: "tl-status" });
    const bar = element("div", { className: "tl-bar" }, this.buttons, this.speed);
    this.node = parent.appendChild(element("div", { className: "tl-camera", camera: this }, this.stage, this.gauges, bar));
    this.canvas.onpointerdown = (event) => this.#press(event);
    this.canvas.onpointermove = (event) => this.#drag(event);
    this.canvas.onpointerup = (event) => this.#release(event);
    this.observer = new ResizeObserver(() => this.#draw());
    this.observer.observe(this.stage);
  }

  update(spec) {
    const first = !this.spec;
    this.spec = spec;
    if (first) spec.chosen ? this.#start() : this.#enter("off");
  }

  close() {
    this.closed = true;
    this.#switchOff();
    this.#hangUp();
    this.observer.disconnect();
    this.node.remove();
  }

  async #start() {
    this.#hangUp();
    Object.assign(this, { take: [], latest: null, box: null, sent: null, settings: null });
    if (!isSecureContext) return this.#enter("off", INSECURE);
    this.#enter("asking");
    try {
      this.video.srcObject = await navigator.mediaDevices.getUserMedia({ video: WISHED });
      if (this.closed) return this.#switchOff();
      await this.video.play();
    } catch ({ name, message }) {
      return this.#enter("off", CAMERA_PROBLEMS[name] ?? `The camera could not be started: ${message}`);
    }
    const { videoWidth: width, videoHeight: height, srcObject: stream } = this.video;
    const even = (side) => 2 * Math.round((side * Math.min(LONGEST_SIDE / Math.max(width, height), 1)) / 2);
    Object.assign(this.sheet, { width: even(width), height: even(height) });
    this.stage.style.aspectRatio = width / height;
    stream.getTracks()[0].onended = () => this.#stop("The camera was disconnected.");
    this.socket = Object.assign(new WebSocket(new URL(this.spec.url, location.origin.replace("http", "ws"))), {
      onopen: () => this.#enter("aiming"),
      onmessage: ({ data }) => this.#hear(JSON.parse(data)),
      onclose: ({ reason }) => {
        this.#switchOff();
        this.#enter("off", reason || "The server does not answer. Reload the page.");
      },
    });
    const arrived = () => {
      if (this.video.srcObject !== stream) return;
      this.fresh = performance.now();
      this.#send();
      this.video.requestVideoFrameCallback(arrived);
    };
    this.video.requestVideoFrameCallback(arrived);
  }

  #switchOff() {
    this.video.pause();
    this.video.srcObject?.getTracks().forEach((track) => track.stop());
    this.video.srcObject = null;
  }

  #hangUp() {
    if (this.socket) Object.assign(this.socket, { onclose: null, onmessage: null, onopen: null }).close();
  }

  #stop(problem = "") {
    this.#switchOff();
    this.#enter(this.take.length > 1 ? "stopped" : "off", problem);
  }

  #send() {
    const { socket, sheet, fresh: time } = this;
    if (this.phase !== "tracking" || this.sent || !time) return;
    const settings = JSON.stringify({ settings: this.spec.settings });
    if (settings !== this.settings) socket.send((this.settings = settings));
    if (this.box) socket.send(JSON.stringify({ box: this.box }));
    sheet.getContext("2d", { alpha: false, willReadFrequently: true }).drawImage(this.video, 0, 0, sheet.width, sheet.height);
    // toBlob would wait until the page is idle.
    const jpeg = unpack(sheet.toDataURL("image/jpeg", 0.85).split(",")[1]);
    socket.send(jpeg);
    Object.assign(this, { sent: { jpeg, time }, fresh: null, box: null });
  }

  async #hear(reply) {
    if ("want" in reply) return this.socket.send(this.take[reply.want - this.take[0].index].jpeg);
    if (reply.kept) return this.listener("kept", { key: reply.kept });
    const { sent } = this;
    this.sent = null;
    if (reply.error) {
      this.latest = null;
      return this.#enter({ tracking: "aiming", keeping: "stopped" }[this.phase] ?? this.phase, reply.error);
    }
    if (this.phase !== "tracking") return;
    if (!reply.index) Object.assign(this, { take: [], peak: 0 });
    if (this.take.push({ ...sent, index: reply.index }) > this.spec.mostFrames) this.take.shift();
    this.latest = { ...reply, shapes: this.latest?.shapes ?? [] }; // The box does not wait for its map.
    this.#draw();
    this.#report(reply, performance.now() - sent.time);
    this.#send();
    const shapes = await decodeShapes(reply.shapes);
    if (this.latest?.index !== reply.index) return;
    this.latest.shapes = shapes;
    this.#draw();
  }

  #report({ index, legend, title, gauges, status, paused }, lag) {
    this.pace = [...(index ? this.pace : []), { at: performance.now(), lag }].slice(-PACE_FRAMES);
    const rate = (1000 * (this.pace.length - 1)) / (this.pace.at(-1).at - this.pace[0].at);
    const behind = this.pace.reduce((sum, each) => sum + each.lag, 0) / this.pace.length;
    if (index % 10 === 9) this.speed.textContent = `${rate.toFixed(0)} frames a second, ${behind.toFixed(0)} ms behind`;
    if (index % 10 === 0) this.legend.replaceChildren(...(legend ? [colorBar(legend)] : []));
    this.legend.hidden = !legend;
    const names = JSON.stringify([title, gauges.map(([label]) => label)]);
    if (names !== this.names) {
      const row = ([label]) => element("div", {}, element("span", {}, label), element("span"), element("i"));
      this.gauges.replaceChildren(element("b", {}, title), ...gauges.map(row));
      this.names = names;
    }
    this.peak = Math.max(this.peak, ...gauges.map(([, value]) => Math.abs(value)));
    gauges.forEach(([, value, color], place) => {
      const [, number, bar] = this.gauges.children[place + 1].children;
      const text = value.toFixed(2);
      if (number.textContent !== text) number.textContent = text;
      Object.assign(bar.style, { background: color, transform: `scaleX(${Math.abs(value) / (this.peak || 1)})` });
    });
    this.node.dispatchEvent(new CustomEvent("step", { detail: { index, lag, status, paused } }));
  }

  #keep(frames) {
    this.#enter("keeping");
    const times = frames.map(({ time }) => Math.round(time - frames[0].time));
    this.socket.send(JSON.stringify({ keep: frames[0].index, times }));
  }

  /** What to say and offer once the camera has stopped. Only the frames from the start box on give the same run. */
  #leavings() {
    const { take } = this;
    const length = take.at(-1).time - take[0].time;
    const minute = take.filter(({ time }) => time >= take.at(-1).time - MINUTE_MS);
    const whole = take[0].index ? [] : [action(`Keep all ${clock(length)}`, () => this.#keep(take))];
    if (minute.length === take.length && whole.length) {
      return ["Nothing is stored unless you keep it.", [action("Keep as a clip", () => this.#keep(take))]];
    }
    const note = "The last minute's run starts afresh from the box it had then, so it may differ from what you saw.";
    const all = whole.length ? " Keeping all gives the very same run." : "";
    return [note + all, [action("Keep the last minute", () => this.#keep(minute)), ...whole]];
  }

  #enter(phase, problem = "") {
    const start = (label) => action(label, () => this.#start());
    const stop = action("Stop", () => this.#stop());
    const [note, buttons] = {
      off: () => ["Pictures go only to this app's server, and none is stored.", [start(problem ? "Try again" : "Start the camera")]],
      asking: () => ["Waiting for the camera. Allow it if the browser asks.", []],
      aiming: () => ["Drag a box around the target", [stop]],
      tracking: () => ["", [stop]],
      stopped: () => this.#leavings(),
      keeping: () => ["Keeping the clip…", []],
    }[phase]();
    if (phase === "stopped") buttons.push(start("Discard, and start again"));
    buttons[0]?.classList.add("tl-main");
    this.buttons.replaceChildren(...buttons);
    Object.assign(this.note, { textContent: problem || note, hidden: !(problem || note) });
    this.phase = this.node.dataset.phase = phase;
    this.legend.hidden = true;
    this.speed.textContent = "";
    this.#draw();
  }

  get #view() {
    const { clientWidth: width, clientHeight: height } = this.stage;
    const scale = Math.min(width / this.sheet.width, height / this.sheet.height);
    const [x, y] = [(width - scale * this.sheet.width) / 2, (height - scale * this.sheet.height) / 2];
    return { left: 0, top: 0, width, height, scale, x, y, type: Math.max(width / 45, 12) };
  }

  #draw() {
    const { latest, drag, phase } = this;
    const view = this.#view;
    const context = freshContext(this.canvas, view.width, view.height);
    if (phase === "stopped" || phase === "keeping") {
      context.drawImage(this.sheet, view.x, view.y, view.scale * this.sheet.width, view.scale * this.sheet.height);
    }
    if (drag?.result) paintShapes(context, view, [{ kind: "rect", box: drag.result, color: PALETTE.probe, fill: 0.1 }]);
    if (!latest || phase === "off") return;
    paintShapes(context, view, [...latest.shapes, latest.box]);
    const words = [latest.status, `confidence ${latest.confidence.toFixed(2)}`, latest.paused && "learning paused"];
    plate(context, view, words.filter(Boolean).join("  ·  "), 8, 8, { dot: PALETTE.statuses[latest.status] });
  }

  #point({ clientX, clientY }) {
    const [view, corner] = [this.#view, this.canvas.getBoundingClientRect()];
    return [(clientX - corner.left - view.x) / view.scale, (clientY - corner.top - view.y) / view.scale];
  }

  #press(event) {
    if (event.button || !["aiming", "tracking"].includes(this.phase)) return;
    this.drag = { from: this.#point(event) };
    this.canvas.setPointerCapture(event.pointerId);
  }

  #drag(event) {
    if (!this.drag) return;
    this.drag.result = dragged(null, "new", this.drag.from, this.#point(event), this.sheet);
    this.#draw();
  }

  #release(event) {
    this.#drag(event);
    const box = this.drag?.result;
    this.drag = null;
    if (!box || !["aiming", "tracking"].includes(this.phase)) return;
    this.box = box;
    this.#enter("tracking");
  }
}
