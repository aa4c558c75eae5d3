// The ways in: Streamlit components, and a page of its own (the HTML report, Jupyter).

import { Camera } from "./camera.js";
import { Chart } from "./chart.js";
import { cursor, unpack } from "./common.js";
import { Player } from "./player.js";
import { Toy } from "./toy.js";

const REPORT_MS = 150; // While a key is held or the timeline dragged, Python hears of it this often.

/** Calls that wait for this module to load arrive in any order, so one that is older than the last is dropped. */
export function inOrder(mount) {
  return ({ data: { edition, content }, ...rest }) => {
    if (edition < rest.parentElement.edition) return;
    rest.parentElement.edition = edition;
    return mount({ data: content, ...rest });
  };
}

/** Streamlit calls a component again for each new `data`, so the widget lives on its parent element. */
function component(parent, create, data) {
  const widget = (parent.widget ??= create());
  widget.update(data);
  return () =>
    setTimeout(() => {
      if (parent.isConnected || parent.widget !== widget) return;
      parent.widget = null;
      widget.close();
    });
}

function throttled(send) {
  let waiting = null;
  let timer = null;
  const flush = () => {
    timer = waiting && setTimeout(flush, REPORT_MS);
    if (waiting) send(waiting);
    waiting = null;
  };
  return (detail) => {
    waiting = detail;
    if (!timer) flush();
  };
}

function noteInAddress({ frame, overlays }, { clip: { start }, session }) {
  if (session !== (history.tracklens?.session ?? session)) return; // The server has restarted. See address.js.
  const query = new URLSearchParams(location.search);
  query.set("frame", start + frame);
  query.set("overlays", overlays.join());
  // Replacing, where Streamlit would push, keeps the Back button for pages rather than for frames.
  const text = query.toString().replaceAll("%2C", ",").replaceAll("%3A", ":");
  history.replaceState(history.state, "", `${location.pathname}?${text}`);
}

// Python does not hear of playback, and a change of page overtakes a report. So the next player asks the last one.
let lastPlayer = null;
let byLink = false;
addEventListener("click", ({ target }) => (byLink = Boolean(target.closest?.("a"))), true);

export function mountPlayer({ data, parentElement, setStateValue }) {
  parentElement.report = setStateValue;
  const create = () => {
    const moved = throttled((detail) => {
      if (!parentElement.isConnected || !parentElement.widget) return;
      noteInAddress(detail, parentElement.widget.spec);
      parentElement.report("cursor", detail);
    });
    return new Player(parentElement, (name, detail) => {
      const { spec } = parentElement.widget;
      if (name === "cursor") spec.follow && moved(detail);
      else if (name === "cued") spec.follow && noteInAddress(detail, spec);
      else parentElement.report(name, detail);
    });
  };
  const previous = !parentElement.widget && data.follow && !lastPlayer?.live && lastPlayer;
  const cleanup = component(parentElement, create, data);
  const player = parentElement.widget;
  const continues = previous && (previous.spec.cue === data.cue || (byLink && previous.spec.frame === data.frame));
  if (continues && previous.spec.clip.video === data.clip.video) {
    player.footage.pause();
    player.footage.seek(previous.footage.wanted);
    player.set({ overlays: previous.overlays });
    if (previous.footage.wanted !== data.frame) player.send("cursor");
  }
  if (data.follow) lastPlayer = player;
  return cleanup;
}

export function mountLive({ data, parentElement }) {
  const create = () => {
    let player;
    return { update: (live) => (player = cursor.player)?.preview(live), close: () => player?.preview(null) };
  };
  return component(parentElement, create, data);
}

function mounting(Widget) {
  return ({ data, parentElement, setStateValue }) => {
    parentElement.report = setStateValue;
    return component(parentElement, () => new Widget(parentElement, (...event) => parentElement.report(...event)), data);
  };
}

export const [mountChart, mountCamera, mountToy] = [Chart, Camera, Toy].map(mounting);

export function mountStandalone(parent, spec, charts, base64) {
  const video = URL.createObjectURL(unpack(base64, "video/mp4"));
  new Player(parent).update({ ...spec, clip: { ...spec.clip, video } });
  charts.forEach((chart) => new Chart(parent).update(chart));
}
