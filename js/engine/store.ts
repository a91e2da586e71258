// Translations in the visitor's cache storage, so that a later visit needs no Python. Whatever
// goes wrong here is only a miss.
import type { Manifest, RuntimeFile } from "../assets/locate.js";
import { sha256 } from "../assets/platform.js";
import { Store } from "../python/store.js";
import { inPieces } from "./pieces.js";
import type { Plan, Shapes, Translation } from "./types.js";

// Apart, so that a program with many shapes does not push out its models.
const OWN_SHAPES = "mstensor-models";
const OTHER_SHAPES = "mstensor-model-shapes";
const MAX_ENTRIES = 16;
const MAX_ENTRY_BYTES = 2 ** 28;
// A model's and its other shape's, for a program that predicts once and drops the model.
const PLANS_HELD = 2;
const QUIET_MS = 150;

interface Write {
  readonly file: Uint8Array;
  readonly shapes?: Shapes;
  /** Gives what should replace the stored entry, if anything should. */
  update(stored: Translation | undefined): Promise<Translation | undefined>;
}

export class TranslationStore {
  readonly #build: Manifest<RuntimeFile>;
  readonly #digests = new WeakMap<Uint8Array, Promise<string[]>>();
  // Weakly, so that waiting keeps no dropped model in memory.
  readonly #writes = new WeakMap<Plan, Write>();
  readonly #waiting: WeakRef<Plan>[] = [];
  #held: Plan[] = [];
  #timer: ReturnType<typeof setTimeout> | undefined;
  #writing = Promise.resolve();

  constructor(build: Manifest<RuntimeFile>) {
    this.#build = build;
  }

  async isEmpty(): Promise<boolean> {
    return !(await caches.has(OWN_SHAPES).catch(() => false));
  }

  async read(file: Uint8Array, shapes?: Shapes): Promise<Translation | undefined> {
    const stored = await (await this.#entry(file, shapes)).open();
    return stored?.bytes.then(unpack).catch(() => undefined);
  }

  /** When loads have paused, and if the plan is still in use then, or is among the newest. */
  writeLater(plan: Plan, write: Write): void {
    this.#writes.set(plan, write);
    this.#waiting.push(new WeakRef(plan));
    this.#held = [...this.#held, plan].slice(-PLANS_HELD);
    this.postpone();
  }

  /** Storing would slow a load that is under way. */
  postpone(): void {
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => {
      this.#timer = undefined;
      this.#writing = this.#writing.then(() => this.#writeWhileQuiet());
    }, QUIET_MS);
  }

  async #writeWhileQuiet(): Promise<void> {
    while (!this.#timer && this.#waiting.length) {
      const plan = this.#waiting.shift()?.deref();
      const write = plan && this.#writes.get(plan);
      if (!write) continue;
      this.#writes.delete(plan);
      this.#held = this.#held.filter((each) => each !== plan);
      await this.#write(write).catch(() => {});
    }
  }

  async #write({ file, shapes, update }: Write): Promise<void> {
    const translation = await update(await this.read(file, shapes));
    const body = translation && pack(translation);
    if (body) await (await this.#entry(file, shapes)).write(body);
  }

  async #entry(file: Uint8Array, shapes: Shapes | undefined): Promise<Store> {
    if (!this.#digests.has(file)) this.#digests.set(file, inPieces(file, sha256));
    const identity = [await this.#digests.get(file), shapes];
    return new Store(shapes ? OTHER_SHAPES : OWN_SHAPES, this.#build, identity, MAX_ENTRIES);
  }
}

/** A line of JSON, and then the graph and the weights, whose sizes it gives. */
function pack({ plan: { onnx, weights, ...ports }, ...resizing }: Translation) {
  const sizes = [onnx, ...weights].map(({ length }) => length);
  const head = new TextEncoder().encode(`${JSON.stringify({ ports, resizing, sizes })}\n`);
  const size = sizes.reduce((sum, each) => sum + each, head.length);
  if (size > MAX_ENTRY_BYTES) return undefined;
  const body = new Uint8Array(size);
  let offset = 0;
  for (const part of [head, onnx, ...weights]) {
    body.set(part, offset);
    offset += part.length;
  }
  return body;
}

function unpack(body: Uint8Array): Translation {
  let offset = body.indexOf(0x0a) + 1;
  const { ports, resizing, sizes } = JSON.parse(new TextDecoder().decode(body.subarray(0, offset)));
  const [onnx, ...weights] = (sizes as number[]).map((size) => {
    offset += size;
    return body.subarray(offset - size, offset);
  });
  return { plan: { ...ports, onnx, weights }, ...resizing };
}
