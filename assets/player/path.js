// A target's path, as the server has it now, with the bar that corrects it. Frames are the player's own indices.

import { element, iconButton } from "./common.js";
import { paintShapes } from "./paint.js";

const LEAST_WAIT_MS = 50;
const LONGEST_REST = 1500; // Milliseconds between looks at a server that does not answer.
const RESEND_MS = 3000; // Streamlit drops a report while it reconnects.
const NO_PATH = { boxes: [], states: "", keys: [], review: [] };
export const STATES = { s: "sure", u: "unsure", m: "mending" };

export class Path {
  constructor(player) {
    this.player = player;
    this.data = NO_PATH;
    this.edits = []; // Drawn here, and sent again, until the server's path holds them.
    const button = (label, title, onclick) =>
      element("button", { className: "tl-action", type: "button", title, onclick }, label);
    this.buttons = {
      confirm: button("Box is right", "Make this box a key frame (K)", () => this.confirm()),
      hide: button("Not visible", "The target is hidden or out of view on this frame (X)", () => this.put(null)),
      remove: button("Remove key", "Remove this key frame (Delete)", () => this.remove()),
      undo: iconButton("undo", "Undo (Ctrl+Z)", () => this.#edit("undo")),
      redo: iconButton("redo", "Redo (Ctrl+Shift+Z)", () => this.#edit("redo")),
      next: button("Next to check", "Go to the frame on which a box would help most (N)", () => this.review()),
    };
    this.buttons.next.classList.add("tl-main");
    const { confirm, hide, remove, undo, redo, next } = this.buttons;
    this.status = element("span", { className: "tl-status", role: "status" });
    this.node = element(
      "div",
      { className: "tl-bar tl-correcting", hidden: true },
      element("div", {}, confirm, hide, remove, undo, redo),
      element("div", {}, this.status, next),
    );
    this.onFocus = () => this.fetch(); // Another tab may have edited the path.
    addEventListener("focus", this.onFocus);
  }

  close() {
    this.spec = null;
    removeEventListener("focus", this.onFocus);
  }

  get editing() {
    return Boolean(this.spec?.editing);
  }

  update(spec) {
    if (spec?.url !== this.spec?.url) Object.assign(this, { data: NO_PATH, edits: [] });
    const changed = JSON.stringify(spec) !== JSON.stringify(this.spec);
    this.spec = spec;
    this.node.hidden = !this.editing;
    if (changed) this.fetch();
  }

  /** Load the path, and go on loading it for as long as it changes. */
  async fetch() {
    this.stale = true;
    if (this.fetching) return;
    this.fetching = true;
    while (this.spec && this.stale) {
      this.stale = false;
      const [{ url, acknowledged }, began] = [this.spec, performance.now()];
      const response = await fetch(url, { cache: "no-store" }).catch(() => null);
      const data = response?.ok && (await response.json().catch(() => null));
      if (url !== this.spec?.url) continue;
      if (data) this.#take(data, acknowledged);
      else if (response) {
        this.#take({ ...this.data, mending: false, problem: await response.text() }, Infinity);
        break;
      }
      if (this.edits.length && performance.now() - this.sent > RESEND_MS) this.#send();
      this.stale ||= this.data.mending || this.edits.length > 0;
      const rest = data ? Math.max(LEAST_WAIT_MS, performance.now() - began) : LONGEST_REST;
      if (this.stale) await new Promise((resolve) => setTimeout(resolve, rest));
    }
    this.fetching = false;
  }

  #take(data, acknowledged) {
    this.data = data;
    this.edits = this.edits.filter(({ serial }) => serial > acknowledged);
    // The page was drawn from an earlier path, and so were its scores.
    if (!data.mending && !this.edits.length && data.version !== this.spec.version && data.version !== this.told) {
      this.told = data.version;
      this.player.send("mended");
    }
    this.#redraw();
  }

  #redraw() {
    this.player.node.dataset.mending = Boolean(this.data.mending || this.edits.length);
    this.player.stage.draw();
    this.player.timeline.draw();
    this.move();
  }

  /** Each key frame's box, or null where the target is not visible. */
  get keys() {
    const keys = new Map(this.data.keys.map((frame) => [frame, this.data.boxes[frame]]));
    for (const { action, frame, box } of this.edits) {
      if (action === "put") keys.set(frame, box);
      if (action === "remove") keys.delete(frame);
    }
    return keys;
  }

  /** The box that a drag takes hold of. Where the path says nothing, that is the tracker's. */
  boxAt(frame) {
    const { keys, data } = this;
    if (keys.has(frame)) return keys.get(frame);
    return data.states[frame] in STATES ? data.boxes[frame] : this.player.runs[0]?.boxes[frame];
  }

  describe(frame) {
    const { keys, data } = this;
    const state = keys.has(frame) ? "key frame" : STATES[data.states[frame]];
    const absent = state && state !== STATES.m && !this.boxAt(frame);
    return [this.spec.name, absent && "not visible", state].filter(Boolean).join("  ·  ");
  }

  paintOthers(context, view, frame) {
    const shapes = this.player.others.map(({ boxes, color, name }) => {
      return boxes[frame] && { kind: "rect", box: boxes[frame], color, label: name, width: 1.5, dashed: true };
    });
    paintShapes(context, view, shapes.filter(Boolean));
  }

  put(box) {
    this.#edit("put", box);
  }

  confirm() {
    const box = this.boxAt(this.player.footage.shown);
    if (box) this.put(box);
  }

  remove() {
    if (this.keys.has(this.player.footage.shown)) this.#edit("remove");
  }

  #edit(action, box = null) {
    const { player } = this;
    if (player.footage.shown < 0) return;
    player.pause();
    this.serial = Math.max(Date.now(), (this.serial ?? 0) + 1);
    this.edits.push({ action, frame: player.footage.shown, box, serial: this.serial });
    this.#send();
    this.#redraw();
    this.fetch();
  }

  #send() {
    this.sent = performance.now();
    this.player.send("edit", { edits: [...this.edits] });
  }

  /** Go to the best frame to check, or from one of them to the next best. */
  review() {
    const { keys, player } = this;
    const frames = this.data.review.filter((frame) => !keys.has(frame));
    if (frames.length) player.seek(frames[(frames.indexOf(player.footage.wanted) + 1) % frames.length]);
  }

  #jump(direction) {
    const { wanted } = this.player.footage;
    const distances = [...this.keys.keys()].map((frame) => (frame - wanted) * direction).filter((by) => by > 0);
    if (distances.length) this.player.step(direction * Math.min(...distances));
  }

  /** What a key does, or undefined if it is not for correcting. */
  keyAction({ key, shiftKey, ctrlKey, metaKey }) {
    if (!this.editing) return;
    if (ctrlKey || metaKey) {
      const action = { z: shiftKey ? "redo" : "undo", y: "redo" }[key.toLowerCase()];
      return action && (() => this.#edit(action));
    }
    return {
      k: () => this.confirm(),
      x: () => this.put(null),
      n: () => this.review(),
      delete: () => this.remove(),
      backspace: () => this.remove(),
      "[": () => this.#jump(-1),
      "]": () => this.#jump(1),
    }[key.toLowerCase()];
  }

  /** Bring the bar up to date with the frame on show. */
  move() {
    if (!this.editing) return;
    const { buttons, data, edits, keys } = this;
    const { shown, playing } = this.player.footage;
    buttons.confirm.disabled = !playing && (keys.has(shown) || !this.boxAt(shown));
    buttons.hide.disabled = !playing && keys.get(shown) === null;
    buttons.remove.disabled = playing || !keys.has(shown);
    buttons.undo.disabled = !data.undo && !edits.length;
    buttons.redo.disabled = !data.redo;
    buttons.next.disabled = !data.review.length;
    const summary = data.problem || (data.mending || edits.length ? "Mending…" : (data.summary ?? ""));
    if (this.status.textContent !== summary) this.status.textContent = summary;
  }
}
