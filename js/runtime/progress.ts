import type { Progress } from "../assets/parts.js";

export type ProgressListener = (progress: Progress) => void;

/** Adds up several downloads for one listener. */
export class ProgressSum {
  readonly #listener: ProgressListener;
  readonly #parts: (Progress | undefined)[] = [];

  constructor(listener: ProgressListener) {
    this.#listener = listener;
  }

  /** The listener of one more download. Nothing is reported while a size is not known. */
  add(size?: number): ProgressListener {
    const index = this.#parts.push(size === undefined ? size : { loaded: 0, total: size }) - 1;
    return ({ loaded, total }) => {
      // A second try counts from nothing again, and progress never goes back.
      if (loaded < (this.#parts[index]?.loaded ?? 0)) return;
      this.#parts[index] = { loaded, total };
      const sum = { loaded: 0, total: 0 };
      for (const part of this.#parts) {
        if (!part) return;
        sum.loaded += part.loaded;
        sum.total += part.total;
      }
      // Outside the stream, so that a listener that throws does not pass for a failed download.
      queueMicrotask(() => this.#listener(sum));
    };
  }
}
