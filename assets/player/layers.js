// Shapes that change with every frame. They are fetched in chunks, ahead of the playhead, unless a file has them stored.

import { load, unpack } from "./common.js";

const CHUNKS_AHEAD = 2;

/** Turn the packed parts of shapes into what a canvas can use at once. */
export function decodeShapes(shapes) {
  const decode = async (shape) => {
    if (shape.kind === "picture") return { ...shape, image: await createImageBitmap(unpack(shape.png)) };
    if (shape.kind !== "regions") return shape;
    const stream = unpack(shape.labels).stream().pipeThrough(new DecompressionStream("deflate"));
    return { ...shape, labels: new Int16Array(await new Response(stream).arrayBuffer()) };
  };
  return Promise.all(shapes.map(decode));
}

export class Layer {
  constructor(spec, frameCount, onLoad) {
    Object.assign(this, spec, { onLoad, chunkCount: Math.ceil(frameCount / spec.chunk) });
    this.chunks = new Map();
  }

  /** A frame's shapes, or null while they are on their way. */
  at(frame) {
    const current = Math.floor(frame / this.chunk);
    const near = Array.from({ length: CHUNKS_AHEAD + 2 }, (_, step) => (current + step) % this.chunkCount);
    near[CHUNKS_AHEAD + 1] = Math.max(current - 1, 0);
    for (const number of this.chunks.keys()) if (!near.includes(number)) this.chunks.delete(number);
    for (const number of near) if (!this.chunks.has(number)) this.#fetch(number);
    return this.chunks.get(current)?.[frame % this.chunk] ?? null;
  }

  async #fetch(number) {
    this.chunks.set(number, null);
    const frames = this.stored ? (this.stored[number] ?? []) : await load(`${this.url}/${number}`).catch(() => []);
    const decoded = await Promise.all(frames.map(decodeShapes));
    if (!this.chunks.has(number)) return;
    this.chunks.set(number, decoded);
    this.onLoad();
  }
}
