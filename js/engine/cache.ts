import { sameBytes } from "../tensor/bytes.js";
import { takes } from "./plans.js";
import type { Engine, EngineSession, ModelFile, Plan, Shapes } from "./types.js";

const FIRST_CAPACITY = 4;
const MAX_CAPACITY = 64;
// Of the engine's 4 GB. A session takes about twice its weights.
const MAX_WEIGHT_BYTES = 2 ** 30;
// Enough for a program that goes back and forth between a few sizes.
const RESIZED_PLANS_KEPT = 4;
const TAIL_BYTES = 2 ** 12;

/** A plan's place in the cache. It must not lead to the plan, which could then never be collected. */
interface Entry {
  readonly file: WeakRef<ModelFile>;
  // Looking at the file keeps it from the collector for a while, so these stand beside it.
  readonly fileId: number;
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

  get fileIds(): Set<number> {
    return new Set([...this.#live].map(({ fileId }) => fileId));
  }

  /** Many programs load their model anew for each prediction. That costs only this comparison. */
  fileWith(bytes: Uint8Array): ModelFile | undefined {
    const sameSize = [...this.#live].filter(({ fileSize }) => fileSize === bytes.length);
    const files = new Set(sameSize.map(({ file }) => file.deref()));
    // The tails go first, since one model's versions may differ only in what was added last.
    const tail = (all: Uint8Array) => all.subarray(-TAIL_BYTES);
    return [...files].find(
      (file) => file && sameBytes(tail(file.bytes), tail(bytes)) && sameBytes(file.bytes, bytes),
    );
  }

  planFor(file: ModelFile, shapes: Shapes): Plan | undefined {
    return [file.original, ...file.resized].find((plan) => takes(plan, shapes));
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
      const files = [file.bytes, ...plan.weights].map((bytes, at) => [`${at}`, bytes] as const);
      entry.ready = { engine, session: await engine.open({ onnx: plan.onnx, files }) };
    }
    this.#live.delete(entry);
    this.#live.add(entry);
    if (plan !== file.original) {
      file.resized = [...new Set([plan, ...file.resized])].slice(0, RESIZED_PLANS_KEPT);
    }
    return entry.ready.session;
  }

  #add(file: ModelFile, plan: Plan): Entry {
    const parts = [file.bytes, plan.onnx, ...plan.weights];
    const entry = {
      file: new WeakRef(file),
      fileId: file.id,
      fileSize: file.bytes.length,
      weightBytes: parts.reduce((sum, part) => sum + part.length, 0),
    };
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
