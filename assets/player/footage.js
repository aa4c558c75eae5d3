// The pictures of a clip, each with its exact frame number.
// They come from the video once the server has encoded it, and from single stills until then.

import { clamp, element } from "./common.js";

const POLL_MS = 300;
const SHARPEN_MS = 200;
const SILENCE_MS = 100;
const [TRIES, RETRY_MS] = [500, 16];
const STAMP = { rows: 16, bits: 20, plain: 7, inverse: 13 }; // As tracking/exports/playable.py writes it.
const CANNOT_PLAY = "This browser cannot play the clip's H.264 video.";
const delay = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

/** Copy a video's picture to a canvas, and return the frame number that is stamped under it, or null. */
function capture(video, canvas) {
  const { videoWidth: width, videoHeight: height } = video;
  if (!width) return null;
  if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
  const context = canvas.getContext("2d", { alpha: false, willReadFrequently: false });
  context.drawImage(video, 0, 0);
  const { data } = context.getImageData(0, height - STAMP.rows, width, STAMP.rows);
  let frame = 0;
  for (let bit = 0; bit < STAMP.bits; bit++) {
    const green = (row) => data[4 * (row * width + Math.floor(((bit + 0.5) * width) / STAMP.bits)) + 1];
    const contrast = green(STAMP.plain) - green(STAMP.inverse);
    if (Math.abs(contrast) < 128) return null;
    frame += (contrast > 0) << bit;
  }
  return frame;
}

export class Footage {
  /** `onFrame` is called for each new picture, `onEnd` when playback runs out, and `onNote` when the video fails. */
  constructor(clip, parent, { onFrame, onEnd, onNote }) {
    Object.assign(this, { clip, onFrame, onEnd, onNote });
    this.canvases = [element("canvas"), element("canvas")]; // One is on show while the other takes the next picture.
    this.picture = null;
    this.shown = -1; // The number of `picture`.
    this.wanted = 0; // The frame last asked for, which a seek in flight has yet to show.
    this.playing = false;
    this.speed = 1;
    this.loop = true;
    this.ready = false;
    this.video = parent.appendChild(element("video", { muted: true, playsInline: true, preload: "auto" }));
    this.#openVideo();
  }

  close() {
    this.closed = true;
    this.playing = false;
    this.video.removeAttribute("src");
    this.video.load();
    this.video.remove();
    this.picture = null;
  }

  seek(frame) {
    this.wanted = clamp(Math.round(frame), 0, this.clip.count - 1);
    if (!this.ready) this.#showStills();
    else if (this.video.seeking)
      this.deferred = true; // Letting each seek land keeps the picture moving in a scrub.
    else this.#seekVideo();
  }

  play() {
    this.playing = true;
    if (this.wanted >= this.clip.count - 1) this.seek(0);
    // A pause that follows at once rejects the promise, and needs no answer.
    if (this.ready) this.video.play().catch(() => {});
    else this.#showStills();
  }

  pause() {
    if (!this.playing) return;
    this.playing = false;
    this.video.pause();
    this.seek(this.shown < 0 ? this.wanted : this.shown); // The video may already be a frame ahead.
  }

  configure(speed, loop) {
    Object.assign(this, { speed, loop });
    Object.assign(this.video, { playbackRate: speed, defaultPlaybackRate: speed, loop });
  }

  #present(picture, frame) {
    if (this.closed) return;
    this.picture?.image.close?.();
    Object.assign(this, { picture, shown: frame });
    this.onFrame(frame);
  }

  async #openVideo() {
    const { video, clip } = this;
    while (clip.stills && !this.closed) {
      const response = await fetch(clip.video, { method: "HEAD" }).catch(() => null);
      if (response?.status === 200) break;
      await delay(response?.status === 204 ? POLL_MS : 10 * POLL_MS);
    }
    if (this.closed) return;
    video.onloadedmetadata = () => {
      this.ready = true;
      this.#seekVideo();
      if (this.playing) this.play();
    };
    video.onseeked = () => {
      this.#awaitSought(TRIES);
      if (this.deferred) this.#seekVideo();
    };
    video.onended = () => {
      this.#takeVideoFrame();
      if (this.playing) this.onEnd();
    };
    video.onerror = () => this.#fail();
    video.onplaying = () => this.#watch();
    video.src = clip.video;
  }

  /** Take each new picture while the video plays. Where the browser announces none, look at every repaint. */
  async #watch() {
    if (this.watching) return;
    this.watching = true;
    const { video } = this;
    let announced = -Infinity;
    const hear = (now) => {
      announced = now;
      this.#takeVideoFrame();
      request = video.requestVideoFrameCallback(hear);
    };
    let request = video.requestVideoFrameCallback?.(hear);
    while (this.playing && this.ready) {
      const now = await new Promise(requestAnimationFrame);
      if (now - announced > SILENCE_MS) this.#takeVideoFrame();
    }
    video.cancelVideoFrameCallback?.(request);
    this.watching = false;
  }

  /** A video that has played was cleared from the cache, and is made again. Meanwhile, or else, stills carry on. */
  #fail() {
    if (this.closed) return;
    const again = this.decoded && this.clip.stills;
    Object.assign(this, { ready: false, decoded: false });
    this.video.pause();
    if (again) this.#openVideo();
    else if (this.clip.stills) this.notice = `${CANNOT_PLAY} Frames are fetched one by one, which is slower.`;
    else this.problem = `${CANNOT_PLAY} Open this page in Chrome, Edge or Firefox. On Linux, Firefox needs ffmpeg.`;
    this.#showStills();
    this.onNote();
  }

  #seekVideo() {
    clearTimeout(this.awaiting);
    Object.assign(this, { sought: this.wanted, deferred: false });
    this.video.currentTime = (this.wanted + 0.5) / this.clip.fps; // A frame's start may round to the one before.
  }

  /** A browser may hand over the picture some time after it reports the seek, or never. */
  #awaitSought(tries) {
    const frame = this.#takeVideoFrame();
    if (!this.ready || this.closed || (this.playing ? frame !== null : frame === this.sought)) return;
    if (!tries) return this.#fail();
    this.awaiting = setTimeout(() => this.#awaitSought(tries - !document.hidden), RETRY_MS);
  }

  /** Show the video's picture if it is wanted. Returns its number, or null if there is none to read. */
  #takeVideoFrame() {
    const { video } = this;
    if (!this.ready || this.closed || video.readyState < HTMLMediaElement.HAVE_CURRENT_DATA) return null;
    const image = this.canvases.find((canvas) => canvas !== this.picture?.image);
    const frame = capture(video, image);
    if (frame === null) return null;
    this.decoded = true;
    clearTimeout(this.sharpening);
    if (!this.playing) this.sharpening = setTimeout(() => this.#sharpen(this.shown), SHARPEN_MS);
    if (frame === this.shown || (!this.playing && frame !== this.sought)) return frame;
    if (this.playing && !this.deferred && !video.seeking) this.wanted = frame;
    this.#present({ image, width: image.width, height: image.height - STAMP.rows }, frame);
    return frame;
  }

  /** The video of a large clip is scaled down, so a frame that the user rests on is fetched in full. */
  async #sharpen(frame) {
    if (!this.clip.stills || this.video.videoWidth >= this.clip.width - 1) return;
    const picture = await this.#still(frame);
    if (picture && frame === this.shown) this.#present(picture, frame);
  }

  async #still(frame) {
    const response = await fetch(`${this.clip.stills}/${frame}`).catch(() => null);
    if (response?.ok) {
      const image = await createImageBitmap(await response.blob());
      return { image, width: image.width, height: image.height };
    }
    this.problem = response?.status === 422 ? await response.text() : "The server does not answer. Reload the page.";
    return null;
  }

  async #showStills() {
    if (this.fetching || !this.clip.stills) return;
    this.fetching = true;
    while (!this.ready && !this.closed && (this.playing || this.shown !== this.wanted)) {
      const due = delay(this.playing ? 1000 / (this.clip.fps * this.speed) : 0);
      if (this.shown === this.wanted) {
        if (this.wanted === this.clip.count - 1 && !this.loop) {
          this.onEnd();
          break;
        }
        this.wanted = (this.wanted + 1) % this.clip.count;
      }
      const frame = this.wanted;
      const picture = await this.#still(frame);
      if (!picture) {
        if (!this.closed) this.onEnd();
        break;
      }
      this.problem = "";
      if (!this.ready) this.#present(picture, frame);
      await due;
    }
    this.fetching = false;
  }
}
