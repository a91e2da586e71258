import { downloadGzipped, downloadWasm } from "./download.js";
import type { Bundle, Manifest, RuntimeFile } from "./locate.js";

export interface Progress {
  /** Bytes received so far. */
  loaded: number;
  total: number;
}

export type PartName = Bundle | "wasm";
export type Part<Name> = Name extends "wasm" ? WebAssembly.Module : Uint8Array;

/** Where a starting interpreter gets its files. A worker gets them from its page. */
export interface Supply {
  readonly files: Manifest<RuntimeFile>;
  get<Name extends PartName>(name: Name): Promise<Part<Name>>;
}

export const START_UP_BUNDLES: readonly Bundle[] = ["stdlib", "numpy", "mstensor"];
export const START_UP_PARTS: readonly PartName[] = ["wasm", ...START_UP_BUNDLES];

/** Downloads each part once, in parallel, and keeps it for restarts. */
export class Parts implements Supply {
  readonly files: Manifest<RuntimeFile>;
  readonly #parts = new Map<PartName, Promise<unknown>>();
  readonly #progress: Progress = { loaded: 0, total: 0 };
  readonly #isWatched: boolean;
  #signal: AbortSignal | undefined;
  #onProgress: ((progress: Progress) => void) | undefined;

  constructor(
    files: Manifest<RuntimeFile>,
    signal?: AbortSignal,
    onProgress?: (progress: Progress) => void,
    isWatched = !!onProgress,
  ) {
    this.#isWatched = isWatched;
    this.files = files;
    this.#signal = signal;
    this.#onProgress = onProgress;
  }

  get<Name extends PartName>(name: Name): Promise<Part<Name>> {
    if (!this.#parts.has(name)) {
      const asset = this.files[name];
      const download = name === "wasm" ? downloadWasm : downloadGzipped;
      this.#progress.total += asset.size;
      const part = download(asset, {
        signal: this.#signal,
        coarse: !this.#isWatched,
        onBytes: (count) => this.#count(count),
      });
      part.catch(() => this.#parts.delete(name));
      this.#parts.set(name, part);
    }
    return this.#parts.get(name) as Promise<Part<Name>>;
  }

  /** The start is over: later downloads are no part of its progress, nor aborted with it. */
  detach(): void {
    this.#signal = this.#onProgress = undefined;
  }

  #count(bytes: number): void {
    const onProgress = this.#onProgress;
    this.#progress.loaded += bytes;
    const progress = { ...this.#progress };
    // Outside the stream, so that a listener that throws does not pass for a failed download.
    if (onProgress) queueMicrotask(() => onProgress(progress));
  }
}
