import { abortable } from "../abortable.js";
import type { Engine, Value } from "../engine/types.js";
import { ModelCache } from "./cache.js";
import type { Queue } from "./queue.js";
import { hasStoredPlans, postponeStoring, readPlan, storeLater } from "./store.js";
import type { Translator } from "./translator.js";
import type { Plan, Shapes, Source } from "./types.js";

// Enough for a program that goes back and forth between a few sizes.
const RESIZED_PLANS_KEPT = 4;

export interface HostParts {
  readonly translator: Translator;
  startEngine(): Promise<Engine>;
  /** Engines that share a stack share a queue. */
  readonly queue: Queue;
  readonly storesPlans: boolean;
}

/** A file at some input shapes. It keeps its plan, so that it needs Python at most once. */
export interface Sized {
  /** The plan for the file's own shapes. Models of equal bytes share one. */
  readonly original: Plan;
  readonly shapes: Shapes;
  plan?: Plan;
}

/** Runs .ms models: Python translates them, an engine runs them, and a cache keeps them ready. */
export class ModelHost {
  readonly #parts: HostParts;
  readonly #cache = new ModelCache((job) => void this.#job(undefined, job));
  /** Each original's plans for other shapes, from the most recently used. */
  readonly #resized = new WeakMap<Plan, Plan[]>();
  #engine: Promise<Engine> | undefined;

  constructor(parts: HostParts) {
    this.#parts = parts;
  }

  /** Bytes for `load` that no longer depend on the caller's memory. */
  keep(bytes: Uint8Array): Uint8Array {
    return this.#cache.originalFor(bytes)?.source.bytes ?? new Uint8Array(bytes);
  }

  /** Rejects if the model cannot be read, translated or built. */
  load(reading: Uint8Array | Promise<Uint8Array>, signal?: AbortSignal): Promise<Plan> {
    return abortable(this.#load(reading, signal), signal);
  }

  /** Takes over the inputs' buffers. */
  run(sized: Sized, inputs: readonly Value[], signal?: AbortSignal): Promise<Value[]> {
    return this.#job(signal, async () => {
      sized.plan ??= await this.#planFor(sized);
      const engine = await this.#currentEngine();
      const session = await this.#cache.session(engine, sized.original, sized.plan);
      signal?.throwIfAborted();
      const stop = () => engine.stop?.(signal?.reason);
      signal?.addEventListener("abort", stop);
      return session.run(inputs).finally(() => signal?.removeEventListener("abort", stop));
    });
  }

  async #load(reading: Uint8Array | Promise<Uint8Array>, signal?: AbortSignal) {
    postponeStoring();
    // These start while the model is on its way. Its own fault comes first, and theirs below.
    const [engine, python] = [this.#currentEngine(), this.#startPythonIfSure()];
    for (const start of [engine, python]) start.catch(() => {});
    const bytes = await reading;
    // Other models' predictions go on during these waits.
    await python;
    const stored = await this.#storedOrStart({ bytes });
    await engine;
    return this.#job(signal, async () => {
      const plan = this.#cache.originalFor(bytes) ?? stored ?? (await this.#translate({ bytes }));
      await this.#cache.session(await this.#currentEngine(), plan, plan);
      return plan;
    });
  }

  /** Runs when the engine is free. */
  #job<Result>(signal: AbortSignal | undefined, work: () => Promise<Result>): Promise<Result> {
    const job = this.#parts.queue.add(() => {
      signal?.throwIfAborted();
      return work();
    });
    return abortable(job, signal);
  }

  /** Starts one if the last failed to start, or has ended. */
  #currentEngine(): Promise<Engine> {
    const start = () => this.#parts.startEngine();
    const reuse = (last: Engine) => (last.ended?.aborted ? start() : last);
    this.#engine = this.#engine?.then(reuse, start) ?? start();
    return this.#engine;
  }

  async #planFor({ original, shapes }: Sized): Promise<Plan> {
    if (takes(original, shapes)) return original;
    const [source, known] = [{ ...original.source, shapes }, this.#resized.get(original) ?? []];
    let plan = known.find((each) => takes(each, shapes));
    plan ??= (await this.#storedOrStart(source)) ?? (await this.#translate(source));
    this.#resized.set(original, [...new Set([plan, ...known])].slice(0, RESIZED_PLANS_KEPT));
    return plan;
  }

  /** With nothing stored, there is no need to see the model first. */
  async #startPythonIfSure(): Promise<void> {
    const { translator, storesPlans } = this.#parts;
    if (translator.isRunning || (storesPlans && (await hasStoredPlans()))) return;
    await translator.start();
  }

  /** A stored plan. If there is none, Python is running by then. */
  async #storedOrStart(source: Source): Promise<Plan | undefined> {
    const { translator, storesPlans } = this.#parts;
    // Once Python runs, it translates about as fast as a file's digest is taken.
    const stored = storesPlans && !translator.isRunning ? await readPlan(source) : undefined;
    return stored ?? void (await translator.start());
  }

  async #translate(source: Source): Promise<Plan> {
    const plan = await this.#parts.translator.plan(source);
    if (this.#parts.storesPlans) storeLater(plan);
    return plan;
  }
}

/** Whether the plan runs inputs of these shapes as it is. */
function takes({ inputs, provisional }: Plan, shapes: Shapes): boolean {
  if (provisional) return false;
  return inputs.every(({ shape }, index) =>
    shape.every((length, axis) => length === -1 || length === shapes[index]?.[axis]),
  );
}
