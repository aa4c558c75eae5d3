// The transport bar, the layers' colour bars, and the keyboard.

import { element, iconButton, setIcon } from "./common.js";

const SPEEDS = [0.1, 0.25, 0.5, 1, 2, 4];
const OVERLAYS = {
  box: ["Box", "The tracker's box (B)"],
  truth: ["Truth", "Ground truth, dashed (G)"],
  trail: ["Trail", "Where the box has just been (T)"],
  status: ["Status", "Status, confidence and overlap (S)"],
  zoom: ["Zoom", "Zoom to the target (Z)"],
};
const OVERLAY_KEYS = { b: "box", g: "truth", t: "trail", s: "status", z: "zoom" };

const chip = (label, title, onclick) =>
  element("button", { className: "tl-chip", type: "button", title, onclick }, label);

export class Controls {
  constructor(player) {
    this.player = player;
    this.play = iconButton("play", "Play (Space)", () => player.togglePlay());
    this.play.classList.add("tl-play");
    this.number = element("input", { type: "number", ariaLabel: "Frame", title: "The frame's number in the clip" });
    this.number.onfocus = () => player.pause();
    this.number.onchange = () => {
      player.seek((Number(this.number.value) || 0) - player.spec.clip.start);
      this.number.blur();
    };
    this.last = element("span", { className: "tl-last" });
    const speeds = SPEEDS.map((speed) => element("option", { value: speed }, `${speed}×`));
    this.speed = element("select", { ariaLabel: "Speed", title: "Speed (− and +)" }, ...speeds);
    this.speed.onchange = () => {
      player.set({ speed: Number(this.speed.value) });
      this.speed.blur();
    };
    this.loop = iconButton("loop", "Loop (L)", () => player.set({ loop: !player.loop }));
    this.chips = Object.entries(OVERLAYS).map(([name, text]) => [
      name,
      chip(...text, () => player.toggleOverlay(name)),
    ]);
    this.split = chip("Side by side", "One pane for each run", () => player.set({ sideBySide: !player.sideBySide }));
    const transport = [
      iconButton("first", "First frame (Home)", () => player.seek(0)),
      iconButton("back", "Previous frame (←; with Shift, ten)", () => player.step(-1)),
      this.play,
      iconButton("forward", "Next frame (→; with Shift, ten)", () => player.step(1)),
      this.number,
      this.last,
      this.speed,
      this.loop,
    ];
    const full = iconButton("expand", "Full screen (F)", () => player.toggleFullScreen());
    full.hidden = !document.fullscreenEnabled;
    const options = [...this.chips.map(([, button]) => button), this.split, full];
    this.node = element(
      "div",
      { className: "tl-bar" },
      element("div", {}, ...transport),
      element("div", {}, ...options),
    );

    this.opacity = element("input", { type: "range", min: 0, max: 1, step: 0.05, ariaLabel: "Opacity" });
    this.opacity.oninput = () => player.set({ opacity: Number(this.opacity.value) });
    this.opacity.onpointerup = () => this.opacity.blur();
    this.scales = element("div");
    this.layerBar = element(
      "div",
      { className: "tl-layers" },
      this.scales,
      element("label", {}, "Opacity", this.opacity),
    );
  }

  refresh() {
    const { footage, spec, overlays, speed, loop, opacity, sideBySide, path } = this.player;
    if (this.playing !== footage.playing) {
      this.playing = footage.playing;
      setIcon(this.play, ...(footage.playing ? ["pause", "Pause (Space)"] : ["play", "Play (Space)"]));
    }
    Object.assign(this.number, { min: spec.clip.start, max: spec.clip.start + spec.clip.count - 1 });
    this.last.textContent = `/ ${this.number.max}`;
    this.speed.value = speed;
    this.opacity.value = opacity;
    this.loop.ariaPressed = loop;
    const applies = { truth: spec.truth && !path.editing, zoom: spec.runs.length || spec.truth || spec.box };
    for (const [name, button] of this.chips) {
      button.ariaPressed = Boolean(overlays[name]);
      button.hidden = !(name in applies ? applies[name] : spec.runs.length);
    }
    Object.assign(this.split, { hidden: spec.runs.length < 2, ariaPressed: sideBySide });
    this.layerBar.hidden = !spec.layers.length;
    this.scales.replaceChildren(...spec.layers.map(colorBar));
  }

  move(frame) {
    if (document.activeElement !== this.number) this.number.value = this.player.spec.clip.start + frame;
  }
}

export function colorBar({ label, bar }) {
  const title = element("b", {}, label);
  if (!bar) return element("span", {}, title);
  const ramp = element("i");
  ramp.style.background = `linear-gradient(to right, ${bar.scale.join(",")})`;
  return element("span", {}, title, bar.low, ramp, bar.high);
}

/** What a key does, or undefined if it is not the player's. */
export function keyAction(player, event) {
  const { key, shiftKey, ctrlKey, metaKey } = event;
  const correction = player.path.keyAction(event);
  if (correction || ctrlKey || metaKey) return correction;
  const stride = shiftKey ? 10 : 1;
  const shift = (by) => () => player.set({ speed: SPEEDS[SPEEDS.indexOf(player.speed) + by] ?? player.speed });
  const overlay = OVERLAY_KEYS[key.toLowerCase()];
  if (overlay) return () => player.toggleOverlay(overlay);
  return {
    " ": () => player.togglePlay(),
    ArrowLeft: () => player.step(-stride),
    ArrowRight: () => player.step(stride),
    Home: () => player.seek(0),
    End: () => player.seek(Infinity),
    "-": shift(-1),
    "+": shift(1),
    "=": shift(1),
    l: () => player.set({ loop: !player.loop }),
    f: () => player.toggleFullScreen(),
    ...(player.spec.clicker && { PageUp: () => player.step(-stride), PageDown: () => player.step(stride) }),
  }[key];
}

/** Whether the focused control needs this key itself. One that was merely clicked does not. */
export function keyIsTaken(event, tabbing) {
  const { target } = event;
  if (event.altKey || target.closest?.("[role=dialog]")) return true;
  if (target.closest?.(".tl-track")) return false;
  if (target.closest?.("[role=slider], [type=range]")) return tabbing || /^(Arrow|Home|End)/.test(event.key);
  if (target.matches?.("[role=combobox][aria-expanded=false]"))
    return tabbing || !/^( |Arrow(Left|Right)|Page.*)$/.test(event.key);
  const typed = "input:not([type=checkbox], [type=radio]), textarea, select, [role=listbox], canvas[tabindex]";
  return Boolean(target.closest?.(typed) || (tabbing && target.closest?.("button, a, input, summary, [role=tab]")));
}
