import type { Engine, EngineSession } from "../engine/types.js";
import { sameBytes } from "../tensor/bytes.js";
import type { ModelFile, Plan } from "./types.js";

const FIRST_CAPACITY = 4;
const MAX_CAPACITY = 64;
// Of the engine's 4 GB. A session takes about twice its weights.
const MAX_WEIGHT_BYTES = 2 ** 30;
const TAIL_BYTES = 2 ** 12;

/** A plan's place in the cache. It must not lead to the plan, which could then never be collected. */
interface Entry {
  readonly file: WeakRef<ModelFile>;
  // Looking at the file keeps it from the collector for a while, so this stands beside it.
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
  fileWith(bytes: Uint8Array): ModelFile | undefined {
    const sameSize = [...this.#live].filter(({ fileSize }) => fileSize === bytes.length);
    // The tails go first, since one model's versions may differ only in what was added last.
    const tail = (all: Uint8Array) => all.subarray(-TAIL_BYTES);
    return [...new Set(sameSize.map(({ file }) => file.deref()))].find((file) => {
      const known = file?.original.source.bytes;
      return known && sameBytes(tail(known), tail(bytes)) && sameBytes(known, bytes);
    });
  }

  /** The session is valid until the end of the job that asks for it. */
  async session(engine: Engine, file: ModelFile, plan: Plan): Promise<EngineSession> {
    const known = this.#entries.get(plan);
    const entry = known ?? this.#add(file, plan);
    if (entry.ready?.engine !== engine) {
      // A released session was still wanted: the program uses more models than the cache holds.
      if (known && !known.ready) this.#capacity = Math.min(this.#capacity + 1, MAX_CAPACITY);
      await this.#release(entry);
      await this.#makeRoom(entry.weightBytes);
      const { onnx, source, weights, outputs } = plan;
      const files = [source.bytes, ...weights].map((bytes, at) => [`${at}`, bytes] as const);
      const dtypes = outputs.map(({ dtype }) => dtype);
      entry.ready = { engine, session: await engine.open({ onnx, files }, dtypes) };
    }
    this.#live.delete(entry);
    this.#live.add(entry);
    return entry.ready.session;
  }

  #add(file: ModelFile, plan: Plan): Entry {
    const { bytes } = plan.source;
    const weightBytes = [bytes, plan.onnx, ...plan.weights].reduce((sum, p) => sum + p.length, 0);
    const entry = { file: new WeakRef(file), fileSize: bytes.length, weightBytes };
    this.#entries.set(plan, entry);
    this.#collector.register(plan, entry);
    return entry;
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
