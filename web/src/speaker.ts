// Plays the samples that the engine mixes, a turn's worth at a time.
import type { Bytes } from "./protocol";

const RATE = 48_000;
/** Seconds of sound that are kept queued, which covers a few slow frames. */
const AHEAD = 0.07;

export class Speaker {
  private context?: AudioContext;
  /** The frame of the context's clock at which the queue ends. */
  private end = 0;

  /** A browser lets sound start only from a gesture. */
  wake(): void {
    this.context ??= new AudioContext({ sampleRate: RATE });
    void this.context.resume();
  }

  /** How many frames to ask for. Until it is awake they are those of the time that has passed, and are dropped. */
  wanted(seconds: number): number {
    if (this.context?.state !== "running") return Math.round(Math.min(seconds, 0.25) * RATE);
    const now = Math.ceil(this.context.currentTime * RATE);
    if (this.end < now) this.end = now + (AHEAD / 2) * RATE;
    return Math.max(0, Math.round(now + AHEAD * RATE - this.end));
  }

  /** With no samples, the frames are silent. */
  play(frames: number, bytes?: Bytes): void {
    if (this.context?.state !== "running") return;
    if (bytes) {
      const samples = new Float32Array(bytes.buffer);
      const buffer = this.context.createBuffer(2, frames, RATE);
      for (const side of [0, 1]) buffer.copyToChannel(samples.filter((_, index) => index % 2 === side), side);
      const source = new AudioBufferSourceNode(this.context, { buffer });
      source.connect(this.context.destination);
      source.start(this.end / RATE);
    }
    this.end += frames;
  }
}
