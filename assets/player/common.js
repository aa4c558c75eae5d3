// What the player and the charts share. tracking/figures/player.py joins these files into one module,
// so top-level names are unique across them, and it defines PALETTE and STYLESHEET ahead of them.

export const clamp = (value, low, high) => Math.min(Math.max(value, low), high);

/** Build an element. Strings among the children become text, never markup. */
export function element(tag, properties = {}, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children);
  return node;
}

export function installStyles() {
  if (!document.getElementById("tl-styles")) {
    document.head.append(element("style", { id: "tl-styles" }, STYLESHEET));
  }
}

const ICONS = {
  play: "M7 4l13 8-13 8z",
  pause: "M6 5h4v14H6zM14 5h4v14h-4z",
  first: "M5 5h2.5v14H5zM19 5v14L9 12z",
  back: "M16 6l-1.6-1.6L6.8 12l7.6 7.6L16 18l-6-6z",
  forward: "M8 6l1.6-1.6 7.6 7.6-7.6 7.6L8 18l6-6z",
  loop: "M5 11V6h12V3l4 4-4 4V8H7v3zM19 13v5H7v3l-4-4 4-4v3h10v-3z",
  expand: "M4 4h6v2H6v4H4zM14 4h6v6h-2V6h-4zM4 14h2v4h4v2H4zM18 14h2v6h-6v-2h4z",
  undo: "M9 4L3.5 9.5 9 15v-4.5h6a3.5 3.5 0 010 7h-4v2h4a5.5 5.5 0 000-11H9z",
  redo: "M15 4l5.5 5.5L15 15v-4.5H9a3.5 3.5 0 000 7h4v2H9a5.5 5.5 0 010-11h6z",
};

export function setIcon(button, icon, title) {
  button.innerHTML = `<svg viewBox="0 0 24 24" aria-hidden="true"><path d="${ICONS[icon]}"/></svg>`;
  button.title = button.ariaLabel = title;
}

export function iconButton(icon, title, onclick) {
  const button = element("button", { className: "tl-icon", type: "button", onclick });
  setIcon(button, icon, title);
  return button;
}

/** Give a canvas one pixel for each screen pixel, and return its context, cleared and in CSS pixels. */
export function freshContext(canvas, width, height) {
  const [columns, rows] = [width, height].map((side) => Math.round(side * devicePixelRatio));
  if (canvas.width !== columns || canvas.height !== rows) Object.assign(canvas, { width: columns, height: rows });
  const context = canvas.getContext("2d");
  context.setTransform(devicePixelRatio, 0, 0, devicePixelRatio, 0, 0);
  context.clearRect(0, 0, width, height);
  return context;
}

/** Data given in place, or by an address whose content never changes. */
export async function load(source) {
  if (typeof source !== "string") return source;
  const response = await fetch(source);
  if (!response.ok) throw new Error("This is no longer on the server. Reload the page.");
  return response.json();
}

export function unpack(base64, type = "") {
  const text = atob(base64);
  const bytes = new Uint8Array(text.length);
  for (let at = 0; at < text.length; at++) bytes[at] = text.charCodeAt(at);
  return new Blob([bytes], { type });
}

/** The outline of the cells of a grid for which `is(row, column)` holds, as [column, row, column, row] segments. */
export function regionEdges(rows, columns, is) {
  const inside = (row, column) => row >= 0 && row < rows && column >= 0 && column < columns && is(row, column);
  const edges = [];
  for (let row = 0; row <= rows; row++) {
    for (let column = 0; column <= columns; column++) {
      const here = inside(row, column);
      if (here !== inside(row - 1, column)) edges.push([column, row, column + 1, row]);
      if (here !== inside(row, column - 1)) edges.push([column, row, column, row + 1]);
    }
  }
  return edges;
}

const TOUCH_TIP_MS = 2500;

/** A hover note that follows the pointer inside `parent`. */
export class Tip {
  constructor(parent) {
    this.node = parent.appendChild(element("div", { className: "tl-tip", hidden: true }));
    parent.addEventListener("pointerleave", ({ pointerType }) => {
      this.hiding = setTimeout(() => this.show(""), pointerType === "touch" ? TOUCH_TIP_MS : 0);
    });
  }

  show(text, x, y) {
    clearTimeout(this.hiding);
    Object.assign(this.node, { hidden: !text, textContent: text });
    if (!text) return;
    const left = clamp(x + 14, 0, this.node.parentElement.clientWidth - this.node.offsetWidth);
    this.node.style.transform = `translate(${left}px, ${y - this.node.offsetHeight - 8}px)`;
  }
}

/** The page's one cursor: its player moves it, and time charts follow it and ask for seeks.
 * `frame` is an index, and `start` is the source's number for index 0. */
export const cursor = { frame: 0, start: 0, player: null, followers: new Set() };
