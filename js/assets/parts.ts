import { downloadBytes, downloadScript, downloadWasm, type Watch } from "./download.js";
import type { Bundle, Manifest, RuntimeFile, Script } from "./locate.js";
import { compileAll, gunzip, type Index, type Pack, START_PACKS } from "./packs.js";
import { CAN_BLOCK, IN_NODE } from "./platform.js";

/** How far the downloads that a start waits for have come. */
export interface Progress {
  /** Bytes received so far. */
  loaded: number;
  /** The bytes of them all. */
  total: number;
}

type PartTypes = Record<Pack | Bundle, Uint8Array> &
  Record<Script, Blob> &
  Record<"wasm" | "engineWasm", WebAssembly.Module> & {
    index: Index;
    /** The pack `native`, compiled. */
    linked: Map<string, WebAssembly.Module>;
  };
export type PartName = keyof PartTypes;
export type Part<Name extends PartName> = PartTypes[Name];

/** Where an interpreter gets its files. A worker gets them from its page. */
export interface Supply {
  readonly files: Manifest<RuntimeFile>;
  /** What has arrived, for Python's `import`, which cannot wait. */
  readonly held: Map<Pack | Bundle, Uint8Array>;
  get<Name extends PartName>(name: Name): Promise<Part<Name>>;
}

export const START_UP_FILES: readonly RuntimeFile[] = ["wasm", "index", ...START_PACKS];

// Lets the page have its first result before the rest takes the network.
const BACKGROUND_DELAY_MS = 250;
// Made here, since an error made during a crash would hold the heap through its stack.
const CLOSED = new DOMException("the runtime has ended", "AbortError");

/** Downloads each part once, and keeps it for restarts. */
export class Parts implements Supply {
  readonly files: Manifest<RuntimeFile>;
  readonly held = new Map<Pack | Bundle, Uint8Array>();
  onHeld: ((name: Pack | Bundle, bytes: Uint8Array) => void) | undefined;
  readonly #parts = new Map<PartName, Promise<unknown>>();
  readonly #received = new Map<RuntimeFile, number>();
  readonly #stop = new AbortController();
  readonly #isWatched: boolean;
  #onProgress: ((progress: Progress) => void) | undefined;
  #users = 1;

  /** `counted` are the files whose bytes `onProgress` hears of. */
  constructor(
    files: Manifest<RuntimeFile>,
    counted: readonly RuntimeFile[],
    onProgress?: (progress: Progress) => void,
    isWatched = !!onProgress,
  ) {
    this.files = files;
    for (const name of counted) this.#received.set(name, 0);
    this.#onProgress = onProgress;
    this.#isWatched = isWatched;
  }

  /** `onBytes` hears of the download, if this call starts it. */
  get<Name extends PartName>(
    name: Name,
    onBytes?: (received: number) => void,
  ): Promise<Part<Name>> {
    if (!this.#parts.has(name)) {
      const part = this.#fetch(name, onBytes);
      part.catch(() => this.#parts.delete(name));
      this.#parts.set(name, part);
    }
    return this.#parts.get(name) as Promise<Part<Name>>;
  }

  /** Whether it has been asked for, and has not failed. */
  has(name: PartName): boolean {
    return this.#parts.has(name);
  }

  /** Fetches a part for later. If that fails, whoever needs it tries again. */
  keep(name: PartName): void {
    this.get(name).catch(() => {});
  }

  /** Ends the progress, and fetches `rest` in the background. */
  async finishStart(rest: readonly PartName[]): Promise<void> {
    // A start from a snapshot is over without some of its files.
    for (const name of this.#received.keys()) this.#count(name, this.files[name].size);
    this.#onProgress = undefined;
    if (!CAN_BLOCK) await Promise.all(rest.map((name) => this.get(name)));
    // Node reads its disk when it needs to.
    if (IN_NODE) return;
    setTimeout(() => {
      for (const name of rest) this.keep(name);
    }, BACKGROUND_DELAY_MS);
  }

  /** Keeps the parts past their owner's `close`, until the function that this gives is called. */
  retain(): () => void {
    this.#users++;
    return () => this.close();
  }

  /** Stops the downloads, and lets go of all that they brought. */
  close(): void {
    if (--this.#users > 0) return;
    this.#stop.abort(CLOSED);
    this.#parts.clear();
    this.held.clear();
  }

  async #fetch(name: PartName, onBytes?: (received: number) => void): Promise<unknown> {
    if (name === "linked") {
      const [{ packs }, native] = await Promise.all([this.get("index"), this.get("native")]);
      return compileAll(packs.native, native);
    }
    const asset = this.files[name];
    const watch: Watch = {
      signal: this.#stop.signal,
      coarse: !onBytes && !(this.#isWatched && this.#onProgress),
      onBytes: onBytes ?? ((received) => this.#count(name, received)),
    };
    if (asset.path.endsWith(".wasm")) return downloadWasm(asset, watch);
    if (asset.path.endsWith(".js")) return downloadScript(asset, watch);
    if (name === "index") {
      return JSON.parse(new TextDecoder().decode(await gunzip(await downloadBytes(asset, watch))));
    }
    const pack = name as Pack | Bundle;
    const bytes = this.held.get(pack) ?? (await downloadBytes(asset, watch));
    this.held.set(pack, bytes);
    this.onHeld?.(pack, bytes);
    return bytes;
  }

  #count(name: RuntimeFile, received: number): void {
    const onProgress = this.#onProgress;
    // A second try counts from nothing again, and progress never goes back.
    if (!onProgress || received <= (this.#received.get(name) ?? Infinity)) return;
    this.#received.set(name, received);
    const progress = { loaded: 0, total: 0 };
    for (const [each, bytes] of this.#received) {
      progress.loaded += bytes;
      progress.total += this.files[each].size;
    }
    // Outside the stream, so that a listener that throws does not pass for a failed download.
    queueMicrotask(() => onProgress(progress));
  }
}
