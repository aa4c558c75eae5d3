// Drawing, moving and resizing a box, by mouse, pen or touch. All coordinates are frame pixels.

import { clamp } from "./common.js";
import { screenBox } from "./paint.js";

const REACH = { mouse: 8, touch: 18 }; // Screen pixels within which an edge can be grabbed.
const SMALLEST = 2;

/** What a press at `point` takes hold of: edges as compass letters, "move", or "new". */
export function gripAt(box, [x, y], scale, pointerType) {
  if (!box) return "new";
  const [left, top, width, height] = box;
  const reach = (REACH[pointerType] ?? REACH.mouse) / scale;
  if (x < left - reach || x > left + width + reach || y < top - reach || y > top + height + reach) return "new";
  // Inside a small box the edges give way, so that it can still be moved.
  const side = (offset, length, [low, high]) => {
    const inner = Math.min(reach, length / 4);
    return offset < inner ? low : offset > length - inner ? high : "";
  };
  return side(y - top, height, "ns") + side(x - left, width, "we") || "move";
}

export const gripCursor = (grip) => ({ new: "crosshair", move: "move" })[grip] ?? `${grip}-resize`;

/** The box after dragging `grip` from one point to another, in whole pixels. Null if it is too small. */
export function dragged(box, grip, from, to, { width, height }) {
  if (grip === "move") {
    const slide = (start, length, by, limit) => Math.round(clamp(start + by, -length / 2, limit - length / 2));
    return [
      slide(box[0], box[2], to[0] - from[0], width),
      slide(box[1], box[3], to[1] - from[1], height),
      box[2],
      box[3],
    ];
  }
  const inside = ([x, y]) => [Math.round(clamp(x, 0, width)), Math.round(clamp(y, 0, height))];
  const [x, y] = inside(to);
  let [left, top, right, bottom] =
    grip === "new" ? [...inside(from), x, y] : [box[0], box[1], box[0] + box[2], box[1] + box[3]];
  if (grip !== "new") {
    if (grip.includes("w")) left = x;
    if (grip.includes("e")) right = x;
    if (grip.includes("n")) top = y;
    if (grip.includes("s")) bottom = y;
  }
  const result = [Math.min(left, right), Math.min(top, bottom), Math.abs(right - left), Math.abs(bottom - top)];
  return Math.min(result[2], result[3]) >= SMALLEST ? result : null;
}

export function paintHandles(context, view, box, color) {
  const [left, top, width, height] = screenBox(view, box);
  Object.assign(context, { fillStyle: "#fff", strokeStyle: color, lineWidth: 1.5 });
  for (const x of [left, left + width]) {
    for (const y of [top, top + height]) {
      context.fillRect(x - 3.5, y - 3.5, 7, 7);
      context.strokeRect(x - 3.5, y - 3.5, 7, 7);
    }
  }
}
