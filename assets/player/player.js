// The player. It knows nothing of Streamlit: `update` takes a spec, and `send` reports what the user did.

import { cursor, element, installStyles, load } from "./common.js";
import { Controls, keyAction, keyIsTaken } from "./controls.js";
import { Footage } from "./footage.js";
import { Layer, decodeShapes } from "./layers.js";
import { Path } from "./path.js";
import { Stage, paneColumns } from "./stage.js";
import { Timeline } from "./timeline.js";

const LIVE_KEPT = 8; // The picture may lag a few reports behind.
const players = new Set();
const preferences = { speed: 1, loop: true, opacity: 0.65 }; // They outlast a change of page.
let focused = null;
let tabbing = false;

/** The page does not hear of playback, so it is told the frame before any of its controls acts.
 * The report goes through assets/address.js: the player's own would confine the control's rerun to its fragment. */
function reportPlayback({ target }) {
  const { player } = cursor;
  if (!player?.footage.playing || player.node.contains(target)) return;
  if (target.closest?.("[class*=st-key-pause-]")) player.halt();
  else if (!target.closest?.("button, a, label, [role=tab]")) return;
  dispatchEvent(new CustomEvent("tl-playback", { detail: player.report(Math.max(player.footage.shown, 0)) }));
}

addEventListener(
  "pointerdown",
  (event) => {
    tabbing = false;
    reportPlayback(event);
  },
  true,
);
addEventListener(
  "keydown",
  (event) => {
    tabbing ||= event.key === "Tab";
    const player = [focused, cursor.player, ...players].find((each) => players.has(each) && each.node.offsetWidth);
    const action = player && !keyIsTaken(event, tabbing) && keyAction(player, event);
    if (!action) return ["Enter", " "].includes(event.key) && reportPlayback(event);
    event.preventDefault();
    event.stopPropagation();
    action();
  },
  true,
);

export class Player {
  /** `listener(name, detail)` hears "cursor" (a pause, seek or overlay change), "cued" (the page has moved the
   * player), "box", "click", "edit" (of the path) and "mended" (the path is no longer the page's). */
  constructor(parent, listener = () => {}) {
    installStyles();
    Object.assign(this, preferences, {
      listener,
      sideBySide: false,
      runs: [],
      truth: null,
      others: [],
      layers: [],
      shapes: [],
      overlays: {},
    });
    this.stage = new Stage(this);
    this.controls = new Controls(this);
    this.timeline = new Timeline(this);
    this.path = new Path(this);
    const parts = [this.stage.node, this.controls.node, this.timeline.node, this.path.node, this.controls.layerBar];
    this.node = parent.appendChild(element("div", { className: "tl-player", player: this }, ...parts));
    this.node.addEventListener("pointerdown", () => (focused = this));
    this.observer = new ResizeObserver(() => {
      this.stage.resize();
      this.timeline.draw();
    });
    this.observer.observe(this.stage.node);
    players.add(this);
  }

  close() {
    players.delete(this);
    if (cursor.player === this) cursor.player = null;
    this.observer.disconnect();
    this.footage.close();
    this.path.close();
    this.node.remove();
  }

  /** Show what `spec` describes. Its frame, play state and overlays apply only when its cue or clip is new. */
  update(spec) {
    const before = this.spec;
    const changed = (name) => JSON.stringify(spec[name]) !== JSON.stringify(before?.[name]);
    this.spec = spec;
    if (spec.follow) Object.assign(cursor, { player: this, start: spec.clip.start });
    if (changed("clip")) this.#openClip(before);
    this.path.update(spec.path);
    if (changed("clip") || changed("runs")) this.runs = []; // An earlier run is not drawn under a later one's name.
    if (["clip", "runs", "truth", "others"].some(changed)) this.#loadTracks();
    if (changed("clip") || changed("layers")) {
      const kept = (layer) => this.layers.find((each) => each.url === layer.url);
      this.layers = spec.layers.map(
        (layer) => kept(layer) ?? new Layer(layer, spec.clip.count, () => this.stage.draw()),
      );
    }
    if (changed("shapes") || changed("frame")) this.#loadShapes();
    if (spec.acknowledged === this.draft?.serial) this.draft = null;
    if (changed("cue") || (changed("clip") && spec.follow)) this.#takeCue();
    else if (spec.editing && !before.editing) this.pause(); // The page must know which frame an edit is on.
    this.#refresh();
    if (["marks", "path", "clip"].some(changed)) this.timeline.draw();
  }

  /** Follow a run in progress: `live` is its latest frame and box, or null once it has ended. */
  preview(live) {
    if (this.footage.closed) return;
    this.live = live && new Map([...(this.live ?? []), [live.frame, live]].slice(-LIVE_KEPT));
    if (live) {
      this.footage.pause();
      this.footage.seek(live.frame);
    } else this.#takeCue();
    this.#refresh();
  }

  #takeCue() {
    const { spec, footage } = this;
    this.overlays = Object.fromEntries(spec.overlays.map((name) => [name, true]));
    footage.pause();
    footage.seek(spec.frame);
    if (spec.play) footage.play();
    this.send("cued", { frame: footage.wanted });
  }

  #openClip(before) {
    const { wanted = 0, playing = false } = this.footage ?? {};
    this.footage?.close();
    Object.assign(this, { runs: [], truth: null, others: [], layers: [], draft: null });
    const onEnd = () => {
      this.pause();
      this.#refresh();
    };
    const listeners = { onFrame: (frame) => this.#show(frame), onEnd, onNote: () => this.stage.draw() };
    this.footage = new Footage(this.spec.clip, this.stage.node, listeners);
    if (!before || this.spec.follow) return;
    this.footage.seek(wanted); // A preview keeps its place while its clip is being edited.
    if (playing) this.footage.play();
  }

  async #loadTracks() {
    const request = (this.request = this.spec);
    delete this.node.dataset.runs;
    try {
      const [truth, runs, others] = await Promise.all([
        load(request.truth),
        Promise.all(request.runs.map(async (run) => ({ ...run, ...(await load(run.track)) }))),
        Promise.all(request.others.map(async (other) => ({ ...other, boxes: await load(other.boxes) }))),
      ]);
      if (request !== this.request) return;
      Object.assign(this, { truth, runs, others });
      this.node.dataset.runs = this.runs.length;
    } catch (error) {
      this.footage.problem = error.message;
    }
    this.#refresh();
    this.timeline.draw();
  }

  async #loadShapes() {
    const { shapes, frame } = (this.shapesRequest = this.spec);
    const decoded = await decodeShapes(shapes);
    if (shapes !== this.shapesRequest.shapes) return;
    Object.assign(this, { shapes: decoded, shapesFrame: frame });
    this.stage.draw();
  }

  #show(frame) {
    this.stage.draw();
    this.timeline.move(frame);
    this.controls.move(frame);
    this.path.move();
    this.node.dataset.frame = frame;
    if (cursor.player === this) {
      cursor.frame = frame;
      cursor.followers.forEach((follower) => follower.move());
    }
    this.node.dispatchEvent(new CustomEvent("frame", { detail: frame }));
  }

  #refresh() {
    const { clip, height, editing } = this.spec;
    // Zoomed panes can take any shape, so they keep the full height.
    const panes = this.sideBySide && !this.overlays.zoom ? Math.max(this.spec.runs.length, 1) : 1;
    const columns = paneColumns(panes);
    const { style } = this.stage.node;
    style.aspectRatio = (clip.width * columns) / (clip.height * Math.ceil(panes / columns));
    style.setProperty("--tl-height", height ? `${height}px` : "");
    this.node.classList.toggle("tl-editing", Boolean(editing));
    this.node.classList.toggle("tl-layered", this.layers.length > 0);
    this.node.classList.toggle("tl-pathed", this.path.editing);
    this.node.dataset.playing = this.footage.playing;
    this.footage.configure(this.speed, this.loop);
    this.controls.refresh();
    this.path.move();
    this.stage.draw();
  }

  layerShapes() {
    return this.layers.flatMap((layer) => layer.at(Math.max(this.footage.shown, 0)) ?? []);
  }

  /** The shapes that were computed for one frame, while that frame is shown. */
  frameShapes() {
    const live = this.live?.get(this.footage.shown);
    if (live) return [{ ...live, kind: "rect", color: PALETTE.statuses[live.status], width: 3 }];
    return this.footage.shown === this.shapesFrame ? this.shapes : [];
  }

  editableBox() {
    const { spec, draft, footage } = this;
    if (this.path.editing) return this.path.boxAt(footage.shown);
    if (draft?.frame === footage.shown) return draft.box;
    return footage.shown === spec.boxFrame ? spec.box : null;
  }

  commitBox(box) {
    if (this.path.editing) return this.path.put(box);
    this.draft = { box, frame: this.footage.shown, serial: Date.now() }; // Drawn until the page has answered.
    this.send("box", this.draft);
  }

  report(frame) {
    const overlays = Object.keys(this.overlays).filter((overlay) => this.overlays[overlay]);
    return { frame, overlays, cue: this.spec.cue, serial: Date.now() };
  }

  send(name, detail = {}) {
    this.listener(name, { ...this.report(name === "cursor" ? this.footage.wanted : this.footage.shown), ...detail });
  }

  set(options) {
    Object.assign(this, options);
    for (const name in preferences) preferences[name] = this[name];
    this.#refresh();
  }

  toggleOverlay(name) {
    this.set({ overlays: { ...this.overlays, [name]: !this.overlays[name] } });
    this.send("cursor");
  }

  toggleFullScreen() {
    if (document.fullscreenElement) document.exitFullscreen();
    else this.node.requestFullscreen();
  }

  togglePlay() {
    if (this.footage.playing) return this.pause();
    this.footage.play();
    this.#refresh();
  }

  /** Pause without telling the listener. */
  halt() {
    this.footage.pause();
    this.#refresh();
  }

  pause() {
    if (this.footage.playing) this.seek(Math.max(this.footage.shown, 0));
  }

  seek(frame) {
    const { playing } = this.footage;
    this.footage.pause();
    this.footage.seek(frame);
    if (playing) this.#refresh();
    this.send("cursor");
  }

  step(by) {
    this.seek(this.footage.wanted + by);
  }
}
