// One memory snapshot in the visitor's cache. Whatever goes wrong here, the start is a normal one.
import type { Manifest, RuntimeFile } from "../assets/locate.js";

const CACHE = "mstensor-snapshot";
const DIGEST = "x-sha-256";
const SIZE = "x-size";

/** A snapshot on its way from the cache, so that the engine can start meanwhile. */
export interface StoredSnapshot {
  readonly memory: Uint8Array;
  /** Resolves when `memory` is filled and proved whole. Until then it must not be used. */
  readonly verified: Promise<void>;
}

export class SnapshotStore {
  readonly #key: Promise<string>;

  constructor(files: Manifest<RuntimeFile>) {
    // Python reads the language and the time zone's two offsets once, when it starts.
    const year = new Date().getFullYear();
    const offsets = [0, 6].map((month) => new Date(year, month).getTimezoneOffset());
    const build = Object.values(files).map((asset) => asset.path);
    const identity = JSON.stringify([build, navigator.userAgent, navigator.language, offsets]);
    this.#key = sha256(new TextEncoder().encode(identity)).then(
      (hash) => `${location.origin}/${CACHE}/${hash}`,
    );
  }

  /** The cache needs a secure context. */
  static isAvailable(): boolean {
    try {
      return !!globalThis.caches && !!globalThis.location;
    } catch {
      return false;
    }
  }

  async open(): Promise<StoredSnapshot | undefined> {
    try {
      const response = await caches.match(await this.#key, { cacheName: CACHE });
      if (!response) return undefined;
      const memory = new Uint8Array(Number(response.headers.get(SIZE)));
      const verified = this.#fill(memory, response);
      // The start looks at it only later.
      verified.catch(() => {});
      return { memory, verified };
    } catch {
      return this.clear();
    }
  }

  /** Whether a snapshot is missing. Rejects where storage is denied. */
  async wantsOne(): Promise<boolean> {
    return !(await (await caches.open(CACHE)).match(await this.#key));
  }

  async write(memory: Uint8Array<ArrayBuffer>): Promise<void> {
    const headers = { [DIGEST]: await this.#digest(memory), [SIZE]: `${memory.length}` };
    const cache = await caches.open(CACHE);
    await Promise.all((await cache.keys()).map((older) => cache.delete(older)));
    await cache.put(await this.#key, new Response(memory, { headers }));
  }

  async clear(): Promise<undefined> {
    try {
      await caches.delete(CACHE);
    } catch {
      // Storage is denied, so there is nothing to clear.
    }
  }

  async #fill(memory: Uint8Array<ArrayBuffer>, response: Response): Promise<void> {
    let filled = 0;
    const write = (chunk: Uint8Array) => {
      memory.set(chunk, filled);
      filled += chunk.length;
    };
    await response.body?.pipeTo(new WritableStream({ write }));
    if (filled !== memory.length || (await this.#digest(memory)) !== response.headers.get(DIGEST)) {
      throw new Error("the stored snapshot is damaged");
    }
  }

  /** Covers the key too, so that an entry of another build passes under no name. */
  async #digest(memory: Uint8Array<ArrayBuffer>): Promise<string> {
    return `${await sha256(memory)} ${await this.#key}`;
  }
}

async function sha256(bytes: Uint8Array<ArrayBuffer>): Promise<string> {
  const digest = new Uint8Array(await crypto.subtle.digest("SHA-256", bytes));
  return Array.from(digest, (byte) => byte.toString(16).padStart(2, "0")).join("");
}
