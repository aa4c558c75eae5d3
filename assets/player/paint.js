// Drawing on the picture. A `view` maps frame pixels to the screen: screen = frame × scale + (x, y).

import { clamp, regionEdges } from "./common.js";

const TRAIL_FRAMES = 40;
const FONT = '"Source Sans", system-ui, sans-serif';
const HALO = "rgba(0,0,0,0.5)";
const PLATE = "rgba(14,16,24,0.78)";

export const onScreen = (view, [x, y]) => [x * view.scale + view.x, y * view.scale + view.y];
export const screenBox = (view, box) => [...onScreen(view, box), box[2] * view.scale, box[3] * view.scale];
export const centre = ([x, y, w, h]) => [x + w / 2, y + h / 2];

function cornersOf(box, angle = 0) {
  const [cx, cy] = centre(box);
  const [cos, sin] = [Math.cos((angle * Math.PI) / 180), Math.sin((angle * Math.PI) / 180)];
  return [
    [-1, -1],
    [1, -1],
    [1, 1],
    [-1, 1],
  ]
    .map(([across, down]) => [(across * box[2]) / 2, (down * box[3]) / 2])
    .map(([x, y]) => [cx + x * cos - y * sin, cy + x * sin + y * cos]);
}

function pathOf(view, points, closed) {
  const path = new Path2D();
  points.forEach((point) => path.lineTo(...onScreen(view, point)));
  if (closed) path.closePath();
  return path;
}

/** Stroke over a dark halo, so that any colour reads on any picture. */
function outline(context, view, path, { color, width = 2, dashed = false, fill = 0 }) {
  context.save();
  context.lineJoin = "round";
  context.setLineDash(dashed ? [7, 5] : []);
  width *= Math.max(view.type / 15, 1); // Bolder on a large picture, for the back of the room.
  for (const [strokeStyle, lineWidth] of width
    ? [
        [HALO, width + 1.5],
        [color, width],
      ]
    : []) {
    Object.assign(context, { strokeStyle, lineWidth }).stroke(path);
  }
  if (fill) Object.assign(context, { fillStyle: color, globalAlpha: context.globalAlpha * fill }).fill(path);
  context.restore();
}

/** Text on a dark plate whose top left corner is at (x, y). Returns the plate's height. */
export function plate(context, view, text, x, y, { color = "#fff", dot = null, size = view.type } = {}) {
  context.font = `600 ${size}px ${FONT}`;
  context.textBaseline = "middle";
  const [pad, indent, height] = [size / 2, dot ? size : 0, size * 1.6];
  const room = view.width - 2 * pad - indent - 16;
  while (text.length > 2 && context.measureText(text).width > 1.15 * room) text = `${text.slice(0, -2)}…`;
  const width = Math.min(context.measureText(text).width, room) + 2 * pad + indent;
  x = clamp(x, view.left, view.left + view.width - width);
  y = clamp(y, view.top, view.top + view.height - height);
  context.fillStyle = PLATE;
  context.beginPath();
  context.roundRect(x, y, width, height, 5);
  context.fill();
  if (dot) {
    context.fillStyle = dot;
    context.beginPath();
    context.arc(x + pad + size * 0.3, y + height / 2, size * 0.33, 0, 2 * Math.PI);
    context.fill();
  }
  context.fillStyle = color;
  context.fillText(text, x + pad + indent, y + height / 2 + 1, room);
  return height;
}

const PAINTERS = {
  rect(context, view, shape) {
    outline(context, view, pathOf(view, cornersOf(shape.box, shape.angle), true), shape);
    const [x, y] = onScreen(view, shape.box);
    const size = view.type * 0.85;
    if (shape.label) plate(context, view, shape.label, x, y - size * 1.6 - 3, { color: shape.color, size });
  },
  line(context, view, shape) {
    outline(context, view, pathOf(view, shape.points, shape.closed), shape);
  },
  dots(context, view, { points, colors, radius }) {
    points.forEach((point, index) => {
      context.fillStyle = colors[index % colors.length];
      context.beginPath();
      context.arc(...onScreen(view, point), radius, 0, 2 * Math.PI);
      context.fill();
    });
  },
  picture(context, view, shape) {
    context.imageSmoothingEnabled = shape.smooth;
    context.drawImage(shape.image, ...screenBox(view, shape.box));
    context.imageSmoothingEnabled = true;
  },
};

export function paintShapes(context, view, shapes) {
  shapes.forEach((shape) => PAINTERS[shape.kind]?.(context, view, shape));
}

export function paintRun(context, view, run, frame, { box, trail }, alone) {
  if (trail) {
    const first = Math.max(frame - TRAIL_FRAMES, 0);
    const points = run.boxes.slice(first, frame + 1).map((each) => each && onScreen(view, centre(each)));
    Object.assign(context, { strokeStyle: run.color, lineWidth: 2 });
    points.slice(1).forEach((point, index) => {
      if (!point || !points[index]) return;
      context.globalAlpha = (index + 1) / points.length;
      context.beginPath();
      context.moveTo(...points[index]);
      context.lineTo(...point);
      context.stroke();
    });
    context.globalAlpha = 1;
  }
  if (box && run.boxes[frame]) {
    const status = run.statuses[frame];
    const color = alone ? PALETTE.statuses[status] : run.color;
    const corners = cornersOf(run.boxes[frame], run.angles[frame]);
    PAINTERS.line(context, view, { points: corners, closed: true, color, width: 3 });
    // A lost box is struck through, since dashes mean ground truth and colour alone is not enough.
    if (status === "lost") PAINTERS.line(context, view, { points: [corners[1], corners[3]], color, width: 1.5 });
  }
}

export function describeFrame(run, frame) {
  const number = (name, value) => (value === null ? [] : [`${name} ${value.toFixed(2)}`]);
  const numbers = [...number("confidence", run.confidences[frame]), ...number("overlap", run.overlaps[frame])];
  return [run.statuses[frame], ...numbers].join("  ·  ");
}

export function paintRegion(context, view, { shape, label }) {
  const { rows, columns, labels, box } = shape;
  const at = (column, row) => onScreen(view, [box[0] + (column / columns) * box[2], box[1] + (row / rows) * box[3]]);
  const path = new Path2D();
  for (const edge of regionEdges(rows, columns, (row, column) => labels[row * columns + column] === label)) {
    path.moveTo(...at(edge[0], edge[1]));
    path.lineTo(...at(edge[2], edge[3]));
  }
  outline(context, view, path, { color: "#fff" });
}

/** The topmost shape with a hover text under a point of the frame: that text, and the region's label. */
export function hitAt(context, shapes, [x, y]) {
  const same = { scale: 1 / devicePixelRatio, x: 0, y: 0 }; // Paths are tested under the context's own scaling.
  for (const shape of shapes.toReversed()) {
    if (shape.kind === "regions") {
      const [left, top, width, height] = shape.box;
      const [column, row] = [((x - left) / width) * shape.columns, ((y - top) / height) * shape.rows].map(Math.floor);
      const label = column >= 0 && column < shape.columns ? shape.labels[row * shape.columns + column] : -1;
      if (shape.tips[label]) return { shape, label, tip: shape.tips[label] };
    } else if (shape.tip) {
      const path = pathOf(same, shape.points ?? cornersOf(shape.box, shape.angle), true);
      if (context.isPointInPath(path, x, y)) return { shape, tip: shape.tip };
    }
  }
  return null;
}
