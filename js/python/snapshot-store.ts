// One memory snapshot in the visitor's cache. Whatever goes wrong here, the start is a normal one.
import type { Manifest, RuntimeFile } from "../assets/locate.js";

const CACHE = "mstensor-snapshot";
const DIGEST = "x-sha-256";

export class SnapshotStore {
  readonly #identity: string;

  constructor(files: Manifest<RuntimeFile>) {
    // Python reads the language and the time zone once, when it starts.
    const { timeZone } = new Intl.DateTimeFormat().resolvedOptions();
    const build = Object.values(files).map((asset) => asset.path);
    this.#identity = JSON.stringify([build, navigator.userAgent, navigator.language, timeZone]);
  }

  /** The cache needs a secure context. */
  static isAvailable(): boolean {
    try {
      return !!globalThis.caches && !!globalThis.location;
    } catch {
      return false;
    }
  }

  async read(): Promise<Uint8Array | undefined> {
    try {
      const response = await caches.match(await this.#key(), { cacheName: CACHE });
      if (!response) return undefined;
      const memory = new Uint8Array(await response.arrayBuffer());
      if ((await this.#digest(memory)) === response.headers.get(DIGEST)) return memory;
    } catch {
      // Denied or unreadable: the same as missing.
    }
    await this.clear();
    return undefined;
  }

  /** Whether a snapshot is missing and could be stored. */
  async wantsOne(): Promise<boolean> {
    return !(await (await caches.open(CACHE)).match(await this.#key()));
  }

  async write(memory: Uint8Array<ArrayBuffer>): Promise<void> {
    const headers = { [DIGEST]: await this.#digest(memory) };
    const cache = await caches.open(CACHE);
    await Promise.all((await cache.keys()).map((older) => cache.delete(older)));
    await cache.put(await this.#key(), new Response(memory, { headers }));
  }

  async clear(): Promise<void> {
    await caches.delete(CACHE).catch(() => {});
  }

  async #key(): Promise<string> {
    return `${location.origin}/${CACHE}/${await sha256(new TextEncoder().encode(this.#identity))}`;
  }

  /** Covers the key too, so that an entry of another build passes under no name. */
  async #digest(memory: Uint8Array<ArrayBuffer>): Promise<string> {
    return `${await sha256(memory)} ${await this.#key()}`;
  }
}

async function sha256(bytes: Uint8Array<ArrayBuffer>): Promise<string> {
  const digest = new Uint8Array(await crypto.subtle.digest("SHA-256", bytes));
  return Array.from(digest, (byte) => byte.toString(16).padStart(2, "0")).join("");
}
