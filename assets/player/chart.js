// A Plotly chart in the page's colours. On a time chart the video's cursor moves, and a click seeks.

import { cursor, element, installStyles, load, regionEdges } from "./common.js";

const CONFIG = { displayModeBar: false, doubleClick: "reset", showTips: false };
const [DESIGN_WIDTH, DESIGN_HEIGHT] = [700, 768]; // The smallest window in which a stretching chart has its own height.
const FORMATS = ["svg", "png", "csv"];
const PAPER = { paper_bgcolor: "#fff", plot_bgcolor: "#fff" };
const SVG = "http://www.w3.org/2000/svg";
const PRELOAD_MS = 500;
const registered = new Set(["scatter"]);
let plotlyLoaded;

function loadPlotly(src) {
  plotlyLoaded ??= new Promise((onload, onerror) => {
    if (src) document.head.append(element("script", { src, onload, onerror }));
    else onload();
  });
  return plotlyLoaded;
}

/** See plotly_bundle.py: each kind of trace is set up when a figure first has one. */
function registerTraces(traces) {
  for (const { type = "scatter" } of traces) {
    while (!registered.has(type) && Plotly.unregistered?.length) {
      const kind = Plotly.unregistered.shift()();
      Plotly.register(kind);
      registered.add(kind.name);
    }
  }
}

/** Start Plotly once the page's own first requests are through, so that the first chart need not wait for it. */
export function preloadPlotly(src) {
  setTimeout(() => loadPlotly(src), PRELOAD_MS);
}

function csvCell(value) {
  if (typeof value !== "string") return Number.isNaN(value) ? "" : String(value ?? "");
  const text = new DOMParser().parseFromString(value, "text/html").body.textContent; // Plotly's labels are markup.
  return `"${text.replace(/^[=+\-@\t\r]/, "'$&").replaceAll('"', '""')}"`; // A spreadsheet must not run it.
}

/** The columns in the figure's `layout.meta.table` if it has them, or else a row for each point or heatmap cell. */
function rowsOf(traces, table) {
  if (table) {
    const columns = Object.values(table);
    return [Object.keys(table), ...(columns[0] ?? []).map((_, at) => columns.map((column) => column[at]))];
  }
  const rows = [["series", "x", "y", "value"]];
  for (const { name, x, y, z, marker } of traces) {
    if (z?.[0]?.length) {
      z.forEach((line, row) => line.forEach((value, at) => rows.push([name, x?.[at] ?? at, y?.[row] ?? row, value])));
    } else {
      const values = z ?? (typeof marker?.color?.[0] === "number" ? marker.color : []);
      Array.from(y ?? x ?? []).forEach((_, at) => rows.push([name, x ? x[at] : at, y?.[at], values[at]]));
    }
  }
  return rows;
}

export class Chart {
  constructor(parent, listener = () => {}) {
    installStyles();
    this.listener = listener;
    this.plot = element("div");
    this.needle = element("div", { className: "tl-needle", hidden: true });
    const save = element("div", { className: "tl-save" }, ...FORMATS.map((format) => this.#saveButton(format)));
    this.outline = document.createElementNS(SVG, "svg");
    this.outline.setAttribute("class", "tl-outline");
    this.outline.style.cssText = "position: absolute; inset: 0; width: 100%; height: 100%; pointer-events: none";
    const parts = [this.plot, this.outline, this.needle, save];
    this.node = parent.appendChild(element("div", { className: "tl-chart" }, ...parts));
    // Plotly covers the page during a press, so the release is heard on the window.
    this.plot.addEventListener("pointerdown", (press) => {
      addEventListener("pointerup", (release) => this.#seek(press, release), { once: true });
    });
    this.node.ontransitionend = () => this.#draw(); // The stylesheet makes a change of theme a transition.
    this.observer = new ResizeObserver(() => this.#draw());
    this.observer.observe(this.node);
    cursor.followers.add(this);
  }

  close() {
    this.closed = true;
    cursor.followers.delete(this);
    this.observer.disconnect();
    window.Plotly?.purge(this.plot);
    this.node.remove();
  }

  /** `spec.figure` is the figure's JSON text, or `spec.url` its address. */
  async update(spec) {
    const same = this.spec && spec.figure === this.spec.figure && spec.url === this.spec.url;
    this.spec = spec;
    const fitted = `min(${(100 * spec.height) / DESIGN_HEIGHT}vh, ${(100 * spec.height) / DESIGN_WIDTH}vw)`;
    const stretched = `clamp(${0.8 * spec.height}px, ${fitted}, ${2 * spec.height}px)`;
    this.node.style.height = spec.stretch ? stretched : `${spec.height}px`;
    this.node.classList.toggle("tl-pointing", spec.time || spec.clickable);
    if (same) return this.#draw();
    this.node.ariaBusy = true;
    const [figure] = await Promise.all([load(spec.url ?? JSON.parse(spec.figure)), loadPlotly(spec.plotly)]);
    if (spec.figure !== this.spec.figure || spec.url !== this.spec.url) return;
    Object.assign(this, { figure, drawn: null });
    this.#draw();
  }

  async #draw() {
    if (!this.figure || this.closed) return;
    const { color, fontSize } = getComputedStyle(this.node);
    const { clientWidth: width, clientHeight: height } = this.node;
    const look = [color, fontSize, width, height].join();
    if (!width || look === this.drawn) return;
    this.drawn = look;
    const { data, layout } = this.figure;
    const font = { color, size: parseFloat(fontSize), ...layout.font };
    registerTraces(data);
    this.outline.replaceChildren();
    await Plotly.react(this.plot, data, { dragmode: false, ...layout, font, width, height }, CONFIG);
    if (this.closed) return;
    if (!this.node.dataset.drawn) {
      this.plot.on("plotly_afterplot", () => this.move());
      this.plot.on("plotly_hover", ({ points: [point] }) => this.#outlineRegion(point));
      this.plot.on("plotly_unhover", () => this.outline.replaceChildren());
      this.plot.on("plotly_click", ({ points: [{ x, y, curveNumber, pointNumber, customdata }] }) => {
        const point = { x, y, curve: curveNumber, index: pointNumber, customdata: customdata ?? null };
        if (ArrayBuffer.isView(customdata)) point.customdata = Array.from(customdata);
        if (this.spec.clickable) this.listener("click", { point, serial: Date.now() });
      });
    }
    if (data === this.figure.data) this.node.ariaBusy = false;
    this.node.dataset.drawn = Number(this.node.dataset.drawn ?? 0) + 1;
    this.move();
  }

  move() {
    const { xaxis, _size: area } = (this.spec?.time && this.plot._fullLayout) || {};
    const x = xaxis?.l2p?.(cursor.frame + (cursor.start ?? 0));
    this.needle.hidden = !(cursor.player && x >= -1 && x <= xaxis._length + 1);
    if (this.needle.hidden) return;
    const style = { transform: `translateX(${xaxis._offset + x}px)`, top: `${area.t}px`, height: `${area.h}px` };
    Object.assign(this.needle.style, style);
  }

  /** On a heatmap of labels, marked `meta: "regions"`, outline the cells that share the label under the pointer. */
  #outlineRegion({ fullData: { meta, z: labels, x0, dx, y0, dy }, z, xaxis, yaxis }) {
    if (meta !== "regions") return;
    const pixel = (axis, first, step, cell) => axis._offset + axis.l2p(first + (cell - 0.5) * step);
    const at = (column, row) => `${pixel(xaxis, x0, dx, column)} ${pixel(yaxis, y0, dy, row)}`;
    const edges = regionEdges(labels.length, labels[0].length, (row, column) => labels[row]?.[column] === z);
    const path = document.createElementNS(SVG, "path");
    path.setAttribute("d", edges.map(([c0, r0, c1, r1]) => `M${at(c0, r0)}L${at(c1, r1)}`).join(""));
    path.style.cssText = "stroke: #fff; stroke-width: 2.5; stroke-linecap: square; fill: none";
    this.outline.replaceChildren(path);
  }

  #seek(press, release) {
    const { xaxis, _size: area } = (this.spec.time && this.plot._fullLayout) || {};
    if (!xaxis || Math.hypot(release.clientX - press.clientX, release.clientY - press.clientY) > 5) return;
    const corner = this.plot.getBoundingClientRect();
    const [x, y] = [press.clientX - corner.left - xaxis._offset, press.clientY - corner.top - area.t];
    if (x >= 0 && x <= xaxis._length && y >= 0 && y <= area.h) cursor.player?.seek(xaxis.p2l(x) - (cursor.start ?? 0));
  }

  #saveButton(format) {
    const title = `Download the ${format === "csv" ? "data" : "chart"} as ${format.toUpperCase()}`;
    const onclick = () => this.figure && this.#save(format);
    return element("button", { type: "button", title, ariaLabel: title, onclick }, format.toUpperCase());
  }

  async #save(format) {
    const href = URL.createObjectURL(format === "csv" ? this.#table() : await this.#picture(format));
    element("a", { href, download: `${this.spec.name}.${format}` }).click();
    setTimeout(() => URL.revokeObjectURL(href), 10_000);
  }

  #table() {
    const lines = rowsOf(this.plot._fullData, this.figure.layout.meta?.table).map((row) => row.map(csvCell).join());
    return new Blob(["\ufeff", lines.join("\r\n")], { type: "text/csv" });
  }

  /** Dark on white in any theme, with what `layout.meta.saved` adds for a chart that stands alone. */
  async #picture(format) {
    const { data, layout: shown } = this.plot;
    const layout = { ...shown, ...PAPER, font: { ...shown.font, color: "#222" }, ...shown.meta?.saved };
    const size = { width: layout.width, height: layout.height, scale: format === "png" ? 3 : 1 };
    return (await fetch(await Plotly.toImage({ data, layout }, { format, ...size }))).blob();
  }
}
