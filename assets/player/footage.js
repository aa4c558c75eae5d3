// The pictures of a clip, each with its exact frame number.
// They come from the video once the server has encoded it, and from single stills until then.

import { clamp, element } from "./common.js";

const POLL_MS = 300;
const SHARPEN_MS = 200;
const delay = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

export class Footage {
  /** `onFrame` is called for each new picture, and `onEnd` when playback runs out. */
  constructor(clip, parent, { onFrame, onEnd }) {
    Object.assign(this, { clip, onFrame, onEnd });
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
    this.picture?.close();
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
    if (this.closed) return picture.close();
    this.picture?.close();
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
    video.onloadeddata = () => {
      this.ready = true;
      this.#seekVideo();
      if (this.playing) this.play();
    };
    video.onseeked = () => {
      this.#takeVideoFrame();
      if (this.deferred) this.#seekVideo();
    };
    video.onended = () => {
      this.#takeVideoFrame();
      if (this.playing) this.onEnd();
    };
    video.onerror = async () => {
      // The cache was cleared under us, or this browser lacks H.264: stills carry on.
      if (this.closed || !clip.stills) return;
      const worked = this.ready;
      this.ready = false;
      this.#showStills();
      if (worked) this.#openVideo();
    };
    const watch = () => {
      this.#takeVideoFrame();
      this.watching = video.requestVideoFrameCallback(watch);
    };
    video.cancelVideoFrameCallback(this.watching ?? 0);
    this.watching = video.requestVideoFrameCallback(watch);
    video.src = clip.video;
  }

  #seekVideo() {
    Object.assign(this, { sought: this.wanted, deferred: false });
    this.video.currentTime = (this.wanted + 0.5) / this.clip.fps; // A frame's start may round to the one before.
  }

  #takeVideoFrame() {
    if (!this.ready || this.closed || this.video.readyState < HTMLMediaElement.HAVE_CURRENT_DATA) return;
    // A VideoFrame holds pixels and time together, so an overlay cannot land on a neighbouring frame.
    const picture = new VideoFrame(this.video);
    const frame = Math.min(Math.floor((picture.timestamp / 1e6) * this.clip.fps + 0.25), this.clip.count - 1);
    clearTimeout(this.sharpening);
    if (!this.playing) this.sharpening = setTimeout(() => this.#sharpen(this.shown), SHARPEN_MS);
    if (frame === this.shown || (!this.playing && frame !== this.sought)) return picture.close();
    if (this.playing && !this.deferred && !this.video.seeking) this.wanted = frame;
    this.#present(picture, frame);
  }

  /** The video of a large clip is scaled down, so a frame that the user rests on is fetched in full. */
  async #sharpen(frame) {
    if (!this.clip.stills || this.video.videoWidth >= this.clip.width - 1) return;
    const picture = await this.#still(frame);
    if (picture && frame === this.shown) this.#present(picture, frame);
    else picture?.close();
  }

  async #still(frame) {
    const response = await fetch(`${this.clip.stills}/${frame}`).catch(() => null);
    if (response?.ok) return createImageBitmap(await response.blob());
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
      if (this.ready) picture.close();
      else this.#present(picture, frame);
      await due;
    }
    this.fetching = false;
  }
}
