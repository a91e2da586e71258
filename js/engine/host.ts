import { abortable } from "../runtime/setup.js";
import { BufferStorage } from "../tensor/storage.js";
import { Tensor } from "../tensor/tensor.js";
import { ModelCache } from "./cache.js";
import { allows, metadataOf } from "./plans.js";
import type { Queue } from "./queue.js";
import type { TranslationStore } from "./store.js";
import type { Translator } from "./translator.js";
import type { Engine, ModelFile, Plan, Port, Shapes } from "./types.js";

export interface HostParts {
  readonly translator: Translator;
  startEngine(): Promise<Engine>;
  /** Engines that share a stack share a queue. */
  readonly queue: Queue;
  readonly store?: TranslationStore;
  /** Python is in a worker, where `resize` cannot wait for it. */
  readonly isRemote: boolean;
}

/** A file at some input shapes. It keeps its plan, so that it needs Python at most once. */
export interface Sized {
  readonly file: ModelFile;
  readonly shapes: Shapes;
  plan?: Plan;
}

let lastFileId = 0;

/** Runs .ms models: Python translates them, an engine runs them, and one cache keeps them ready. */
export class ModelHost {
  readonly #parts: HostParts;
  readonly #cache = new ModelCache((job) => void this.#job(undefined, job));
  #engine: Promise<Engine> | undefined;
  #storing: Promise<void> = Promise.resolve();

  constructor(parts: HostParts) {
    this.#parts = parts;
  }

  /** Bytes for `load` that no longer depend on the caller's memory. */
  keep(bytes: Uint8Array): Uint8Array {
    return this.#cache.fileWith(bytes)?.bytes ?? new Uint8Array(bytes);
  }

  /** Rejects if the model cannot be read, translated or built. */
  async load(reading: Uint8Array | Promise<Uint8Array>, signal?: AbortSignal): Promise<ModelFile> {
    const { translator, store, isRemote } = this.#parts;
    // These start while the model is on its way. Its own fault comes first, and theirs below.
    const engine = this.#currentEngine();
    const python = (async () => ((await store?.isEmpty()) ?? true) && translator.start())();
    for (const start of [engine, python]) start.catch(() => {});
    const bytes = await abortable(Promise.resolve(reading), signal);
    return this.#job(signal, async () => {
      await python;
      let file = this.#cache.fileWith(bytes);
      if (!file) {
        const source = { id: ++lastFileId, bytes };
        const { plan, rules, isNew } = await this.#find(source);
        file = { ...source, original: plan, resized: [], rules };
        if (isRemote) file.rules ??= await translator.rules(file);
        if (isNew) this.#storeLater(file, plan);
      }
      await engine;
      await this.#cache.session(await this.#currentEngine(), file, file.original);
      return file;
    });
  }

  /** For shapes of the right count and ranks. True does not promise that the graph takes them. */
  canResize(file: ModelFile, shapes: Shapes): boolean {
    if (this.#cache.planFor(file, shapes)) return true;
    const answer = this.#parts.translator.canResize(file, shapes);
    return answer ?? (!file.rules || allows(file.rules, shapes));
  }

  /** Takes over the inputs' buffers. */
  run(sized: Sized, inputs: readonly Uint8Array[], signal?: AbortSignal): Promise<Tensor[]> {
    const { file, shapes } = sized;
    return this.#job(signal, async () => {
      sized.plan ??= this.#cache.planFor(file, shapes) ?? (await this.#resizedPlan(file, shapes));
      const { plan } = sized;
      const engine = await this.#currentEngine();
      const session = await this.#cache.session(engine, file, plan);
      const values = plan.inputs.map(({ dtype }, index) => {
        return { dtype, shape: shapes[index] as number[], bytes: inputs[index] as Uint8Array };
      });
      signal?.throwIfAborted();
      const stop = () => engine.stop?.(signal?.reason);
      signal?.addEventListener("abort", stop);
      try {
        return (await session.run(values)).map(({ shape, bytes }, index) => {
          const metadata = metadataOf(plan.outputs[index] as Port, shape);
          return new Tensor(metadata, new BufferStorage(bytes));
        });
      } finally {
        signal?.removeEventListener("abort", stop);
      }
    });
  }

  /** Runs when the engine is free. Python then keeps only the files that are ready to run. */
  #job<Result>(signal: AbortSignal | undefined, work: () => Promise<Result>): Promise<Result> {
    const { queue, translator } = this.#parts;
    const job = queue.add(async () => {
      signal?.throwIfAborted();
      try {
        return await work();
      } finally {
        await translator.keepOnly(this.#cache.fileIds);
      }
    });
    return abortable(job, signal);
  }

  /** Starts one if the last failed to start, or has ended. */
  #currentEngine(): Promise<Engine> {
    const start = () => this.#parts.startEngine();
    this.#engine = this.#engine?.then((last) => (last.hasEnded ? start() : last), start) ?? start();
    return this.#engine;
  }

  async #resizedPlan(file: ModelFile, shapes: Shapes): Promise<Plan> {
    const { plan, isNew } = await this.#find(file, shapes);
    if (isNew) this.#storeLater(file, plan, shapes);
    return plan;
  }

  async #find(file: Pick<ModelFile, "id" | "bytes">, shapes?: Shapes) {
    const { translator, store } = this.#parts;
    // Once Python runs, it translates about as fast as a file's digest is taken.
    const stored = translator.isRunning ? undefined : await store?.read(file.bytes, shapes);
    if (stored) return { ...stored, isNew: false };
    return { ...(await translator.plan(file, shapes)), isNew: true };
  }

  /** One at a time, behind the caller's own work, and only what is still in use by then. */
  #storeLater(file: ModelFile, plan: Plan, shapes?: Shapes): void {
    const { translator, store } = this.#parts;
    if (!store) return;
    const held = [new WeakRef(file), new WeakRef(plan)] as const;
    this.#storing = this.#storing.then(async () => {
      await new Promise((resolve) => setTimeout(resolve));
      const [file, plan] = [held[0].deref(), held[1].deref()];
      if (!file || !plan) return;
      await store.write(file.bytes, shapes, async () => {
        file.rules ??= await this.#job(undefined, () => translator.rules(file));
        return file.rules && { plan, rules: file.rules };
      });
    });
  }
}
