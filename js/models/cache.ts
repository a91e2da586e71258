import type { Engine, EngineSession } from "../engine/types.js";
import { sameBytes } from "../tensor/bytes.js";
import type { Plan } from "./types.js";

const FIRST_CAPACITY = 4;
const MAX_CAPACITY = 64;
// Of the engine's 4 GB. A session takes about twice its weights.
const MAX_WEIGHT_BYTES = 2 ** 30;
const TAIL_BYTES = 2 ** 12;

/** A plan's place in the cache. It must not lead to the plan, which could then never be collected. */
interface Entry {
  /** The plan for the file's own shapes. */
  readonly original: WeakRef<Plan>;
  // Looking at that keeps it from the collector for a while, so this stands beside it.
  readonly fileSize: number;
  readonly weightBytes: number;
  ready?: { engine: Engine; session: EngineSession };
}

/**
 * The models that are ready to run. Programs never dispose of a model, and the garbage collector
 * cannot see a session's memory. So the least recently used sessions are released, and built again
 * from their plans when needed.
 */
export class ModelCache {
  readonly #collector: FinalizationRegistry<Entry>;
  readonly #entries = new WeakMap<Plan, Entry>();
  /** From the least recently used. */
  readonly #live = new Set<Entry>();
  #capacity = FIRST_CAPACITY;

  /** `schedule` runs a job when the engine is free. */
  constructor(schedule: (job: () => Promise<void>) => void) {
    this.#collector = new FinalizationRegistry((entry) => {
      if (entry.ready) schedule(() => this.#release(entry));
    });
  }

  /** Many programs load their model anew for each prediction. That costs only this comparison. */
  originalFor(bytes: Uint8Array): Plan | undefined {
    const sameSize = [...this.#live].filter(({ fileSize }) => fileSize === bytes.length);
    // The tails go first, since one model's versions may differ only in what was added last.
    const tail = (all: Uint8Array) => all.subarray(-TAIL_BYTES);
    const isSame = (all: Uint8Array) => sameBytes(tail(all), tail(bytes)) && sameBytes(all, bytes);
    const plans = new Set(sameSize.map(({ original }) => original.deref()));
    return [...plans].find((plan) => plan && isSame(plan.source.bytes));
  }

  /** The session is valid until the end of the job that asks for it. */
  async session(engine: Engine, original: Plan, plan: Plan): Promise<EngineSession> {
    const { onnx, source, weights, inputs, outputs } = plan;
    const known = this.#entries.get(plan);
    const entry: Entry = known ?? {
      original: new WeakRef(original),
      fileSize: source.bytes.length,
      weightBytes: [source.bytes, onnx, ...weights].reduce((sum, { length }) => sum + length, 0),
    };
    if (!known) this.#collector.register(plan, entry);
    this.#entries.set(plan, entry);
    if (entry.ready?.engine !== engine) {
      // A released session was still wanted: the program uses more models than the cache holds.
      if (known && !known.ready) this.#capacity = Math.min(this.#capacity + 1, MAX_CAPACITY);
      await this.#release(entry);
      await this.#makeRoom(entry.weightBytes);
      const files = [source.bytes, ...weights].map((bytes, at) => [`${at}`, bytes] as const);
      const dtypes = { inputs: inputs.map((x) => x.dtype), outputs: outputs.map((y) => y.dtype) };
      entry.ready = { engine, session: await engine.open({ onnx, files }, dtypes) };
    }
    this.#live.delete(entry);
    this.#live.add(entry);
    return entry.ready.session;
  }

  async #makeRoom(weightBytes: number): Promise<void> {
    for (const oldest of this.#live) {
      const total = [...this.#live].reduce((sum, entry) => sum + entry.weightBytes, weightBytes);
      if (this.#live.size < this.#capacity && total <= MAX_WEIGHT_BYTES) return;
      await this.#release(oldest);
    }
  }

  async #release(entry: Entry): Promise<void> {
    const { ready } = entry;
    entry.ready = undefined;
    this.#live.delete(entry);
    await ready?.session.release();
  }
}
