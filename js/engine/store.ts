// Translations in the visitor's cache storage, so that a later visit needs no Python. Whatever
// goes wrong here is only a miss.
import type { Manifest } from "../assets/locate.js";
import { inPieces } from "./pieces.js";
import type { Shapes, Translation } from "./types.js";

const CACHE = "mstensor-models";
const DIGEST = "x-sha-256";
// Of each kind: for a file's own shapes, and for others.
const MAX_ENTRIES = 16;
const MAX_ENTRY_BYTES = 2 ** 28;
const MAX_WAITING = 8;
// Storing would slow a load that follows at once.
const QUIET_MS = 150;

type Make = () => Promise<Translation | undefined>;

export class TranslationStore {
  readonly #build: Uint8Array;
  readonly #fileDigests = new WeakMap<Uint8Array, Promise<string>>();
  #waiting: (() => Promise<void>)[] = [];
  #timer: ReturnType<typeof setTimeout> | undefined;
  #writing = Promise.resolve();

  constructor(files: Manifest<string>) {
    this.#build = encode(Object.values(files).map(({ path }) => path));
  }

  async isEmpty(): Promise<boolean> {
    return !(await attempt(() => caches.has(CACHE)));
  }

  read(file: Uint8Array, shapes?: Shapes): Promise<Translation | undefined> {
    return attempt(async () => {
      if (await this.isEmpty()) return undefined;
      const [cache, key] = [await caches.open(CACHE), await this.#key(file, shapes)];
      const response = await cache.match(key);
      if (!response) return undefined;
      const body = await attempt(async () => new Uint8Array(await response.arrayBuffer()));
      if (body && response.headers.get(DIGEST) === (await seal(key, body))) return unpack(body);
      return void (await cache.delete(key));
    });
  }

  /** When loads have paused. `make` is called only if the entry is missing or damaged. */
  writeLater(file: Uint8Array, shapes: Shapes | undefined, make: Make): void {
    const write = () => this.#write(file, shapes, make);
    // Each one that waits keeps its model in memory, so in a flood of models only the last count.
    this.#waiting = [...this.#waiting, write].slice(-MAX_WAITING);
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => {
      for (const write of this.#waiting.splice(0)) this.#writing = this.#writing.then(write);
    }, QUIET_MS);
  }

  async #write(file: Uint8Array, shapes: Shapes | undefined, make: Make): Promise<void> {
    await attempt(async () => {
      const [cache, key] = [await caches.open(CACHE), await this.#key(file, shapes)];
      if (await this.read(file, shapes)) return;
      const entry = await make();
      const body = entry && pack(entry);
      if (!body) return;
      const [folder, keys] = [await this.#folder(), await cache.keys()];
      const stale = keys.filter(({ url }) => !url.startsWith(folder));
      const alike = keys.filter(
        ({ url }) => url.startsWith(folder) && url.includes("?") === !!shapes,
      );
      for (const old of [...stale, ...alike.slice(0, 1 - MAX_ENTRIES)]) await cache.delete(old);
      await cache.put(key, new Response(body, { headers: { [DIGEST]: await seal(key, body) } }));
    });
  }

  async #folder(): Promise<string> {
    return `${location.origin}/${CACHE}/${await sha256(this.#build)}/`;
  }

  async #key(file: Uint8Array, shapes: Shapes | undefined): Promise<string> {
    if (!this.#fileDigests.has(file)) this.#fileDigests.set(file, digest(file));
    const query = shapes ? `?${JSON.stringify(shapes)}` : "";
    return `${await this.#folder()}${await this.#fileDigests.get(file)}${query}`;
  }
}

/** Storage may be absent, as without HTTPS, or denied, or full. */
function attempt<Result>(work: () => Promise<Result>): Promise<Result | undefined> {
  return (async () => work())().catch(() => undefined);
}

const encode = (value: unknown) => new TextEncoder().encode(`${JSON.stringify(value)}\n`);

/** A line of JSON, and then the graph and the weights, whose sizes it gives. */
function pack({ plan: { onnx, weights, ...ports }, rules }: Translation) {
  const sizes = [onnx, ...weights].map(({ length }) => length);
  const parts = [encode({ ports, rules, sizes }), onnx, ...weights];
  const size = parts.reduce((sum, { length }) => sum + length, 0);
  if (size > MAX_ENTRY_BYTES) return undefined;
  const body = new Uint8Array(size);
  let offset = 0;
  for (const part of parts) {
    body.set(part, offset);
    offset += part.length;
  }
  return body;
}

function unpack(body: Uint8Array): Translation {
  let offset = body.indexOf(0x0a) + 1;
  const { ports, rules, sizes } = JSON.parse(new TextDecoder().decode(body.subarray(0, offset)));
  const [onnx, ...weights] = (sizes as number[]).map((size) => {
    offset += size;
    return body.subarray(offset - size, offset);
  });
  return { plan: { ...ports, onnx, weights }, rules };
}

/** Covers the key too, so that an entry passes under no other name. */
async function seal(key: string, body: Uint8Array): Promise<string> {
  return sha256(encode([key, await digest(body)]));
}

async function digest(bytes: Uint8Array): Promise<string> {
  return sha256(encode(await inPieces(bytes, sha256)));
}

async function sha256(bytes: Uint8Array): Promise<string> {
  const hash = await crypto.subtle.digest("SHA-256", bytes as Uint8Array<ArrayBuffer>);
  return Array.from(new Uint8Array(hash), (byte) => byte.toString(16).padStart(2, "0")).join("");
}
