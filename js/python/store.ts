// Bytes in the visitor's cache. Whatever goes wrong here, the start is a normal one.
import type { Manifest, RuntimeFile } from "../assets/locate.js";
import { sha256 } from "../assets/platform.js";

const DIGEST = "x-sha-256";
const SIZE = "x-size";
const NOTE = "x-note";
// A few, so that the builds on one origin do not evict one another.
const USUAL_CAPACITY = 3;

/** An entry on its way from the cache, so that the engine can start meanwhile. */
export interface Stored {
  readonly bytes: Uint8Array;
  readonly note: string;
  /** Resolves when `bytes` is filled and proved whole. Until then it must not be used. */
  readonly verified: Promise<void>;
}

/** One entry of a cache. */
export class Store {
  readonly #cache: string;
  readonly #key: Promise<string>;
  readonly #capacity: number;

  /** `identity` is all that the bytes depend on, beside the build. */
  constructor(
    cache: string,
    files: Manifest<RuntimeFile>,
    identity: unknown,
    capacity = USUAL_CAPACITY,
  ) {
    this.#cache = cache;
    this.#capacity = capacity;
    const build = Object.values(files).map((asset) => asset.path);
    this.#key = sha256(JSON.stringify([build, identity])).then(
      (hash) => `${globalThis.origin}/${cache}/${hash}`,
    );
  }

  /** The cache needs a secure context, and a sandboxed frame may not even look at it. */
  static isAvailable(): boolean {
    try {
      return !!globalThis.caches && !!globalThis.location;
    } catch {
      return false;
    }
  }

  async open(): Promise<Stored | undefined> {
    try {
      const response = await caches.match(await this.#key, { cacheName: this.#cache });
      if (!response) return undefined;
      const bytes = new Uint8Array(Number(response.headers.get(SIZE)));
      const verified = this.#fill(bytes, response);
      // The start looks at it only later.
      verified.catch(() => {});
      return { bytes, note: response.headers.get(NOTE) ?? "", verified };
    } catch {
      return this.clear();
    }
  }

  /** Rejects where storage is denied. */
  async isEmpty(): Promise<boolean> {
    return !(await (await caches.open(this.#cache)).match(await this.#key));
  }

  async write(bytes: Uint8Array, note = ""): Promise<void> {
    const headers = {
      [DIGEST]: await this.#digest(bytes),
      [SIZE]: `${bytes.length}`,
      [NOTE]: note,
    };
    const [cache, key] = [await caches.open(this.#cache), await this.#key];
    // The oldest come first.
    const others = (await cache.keys()).filter(({ url }) => url !== key);
    const ours = others.filter(({ url }) => url.includes(`/${this.#cache}/`));
    const kept = ours.slice(1 - this.#capacity);
    await Promise.all(others.map((other) => kept.includes(other) || cache.delete(other)));
    const put = () => cache.put(key, new Response(bytes as Uint8Array<ArrayBuffer>, { headers }));
    await put().catch(async () => {
      // Storage may have room for only one.
      await Promise.all(kept.map((other) => cache.delete(other)));
      await put();
    });
  }

  async clear(): Promise<undefined> {
    try {
      await (await caches.open(this.#cache)).delete(await this.#key);
    } catch {
      // Storage is denied, so there is nothing to clear.
    }
  }

  async #fill(bytes: Uint8Array, response: Response): Promise<void> {
    let filled = 0;
    const write = (chunk: Uint8Array) => {
      bytes.set(chunk, filled);
      filled += chunk.length;
    };
    await response.body?.pipeTo(new WritableStream({ write }));
    if (filled !== bytes.length || (await this.#digest(bytes)) !== response.headers.get(DIGEST)) {
      throw new Error("the stored entry is damaged");
    }
  }

  /** Covers the key too, so that an entry of another build passes under no name. */
  async #digest(bytes: Uint8Array): Promise<string> {
    return `${await sha256(bytes)} ${await this.#key}`;
  }
}

/** The memory of an interpreter that has imported NumPy. */
export function snapshotStore(files: Manifest<RuntimeFile>): Store {
  // Python reads the language and the time zone's two offsets once, when it starts.
  const year = new Date().getFullYear();
  const offsets = [0, 6].map((month) => new Date(year, month).getTimezoneOffset());
  return new Store("mstensor-snapshot", files, [navigator.userAgent, navigator.language, offsets]);
}

/** The files that installing some `packages` gave. */
export function packageStore(files: Manifest<RuntimeFile>, identity: unknown): Store {
  return new Store("mstensor-packages", files, identity);
}
