// Bytes in the visitor's cache. Whatever goes wrong here, the start is a normal one.
import { isOptional, type Manifest, type RuntimeFile } from "../assets/locate.js";
import { sha256 } from "../assets/platform.js";

const CHECK = "x-checksum";
const NOTE = "x-note";
// A few, so that the builds on one origin do not evict one another.
const USUAL_CAPACITY = 3;

/** An entry on its way from the cache, so that the engine can start meanwhile. */
export interface Stored {
  readonly note: string;
  /** Rejects if they are damaged. */
  readonly bytes: Promise<Uint8Array>;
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
    const build = Object.entries(files).flatMap(([name, { path }]) =>
      isOptional(name) ? [] : path,
    );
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
      const bytes = this.#read(response);
      // The start looks at them only later.
      bytes.catch(() => {});
      return { bytes, note: response.headers.get(NOTE) ?? "" };
    } catch {
      return this.clear();
    }
  }

  /** Rejects where storage is denied. */
  async isEmpty(): Promise<boolean> {
    return !(await (await caches.open(this.#cache)).match(await this.#key));
  }

  async write(bytes: Uint8Array, note = ""): Promise<void> {
    const headers = { [CHECK]: await this.#check(bytes), [NOTE]: note };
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

  async #read(response: Response): Promise<Uint8Array> {
    const bytes = new Uint8Array(await response.arrayBuffer());
    if ((await this.#check(bytes)) === response.headers.get(CHECK)) return bytes;
    throw new Error("the stored entry is damaged");
  }

  /** Covers the key too, so that an entry of another build passes under no name. */
  async #check(bytes: Uint8Array): Promise<string> {
    return `${checksum(bytes)} ${await this.#key}`;
  }
}

/** Against damage, not forgery. SHA-256 would first copy the bytes, and take five times as long. */
function checksum(bytes: Uint8Array): string {
  const aligned = bytes.byteOffset % 4 ? bytes.slice() : bytes;
  const words = new Int32Array(aligned.buffer, aligned.byteOffset, 2 * (bytes.length >>> 3));
  let even = 1;
  let odd = 2;
  for (let index = 0; index < words.length; index += 2) {
    // Each step can be undone, so one changed word always changes the result.
    even = Math.imul(even ^ (even >>> 15) ^ (words[index] as number), 0x9e3779b1);
    odd = Math.imul(odd ^ (odd >>> 15) ^ (words[index + 1] as number), 0x85ebca77);
  }
  return [bytes.length, even, odd, ...bytes.subarray(words.byteLength)].join(" ");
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
