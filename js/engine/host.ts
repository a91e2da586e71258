import { abortable } from "../abortable.js";
import { BufferStorage } from "../tensor/storage.js";
import { Tensor } from "../tensor/tensor.js";
import { ModelCache } from "./cache.js";
import { allows, metadataOf } from "./plans.js";
import type { Queue } from "./queue.js";
import type { TranslationStore } from "./store.js";
import type { Translator } from "./translator.js";
import type { Engine, ModelFile, Plan, Port, Shapes, Translation } from "./types.js";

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

  constructor(parts: HostParts) {
    this.#parts = parts;
  }

  /** Bytes for `load` that no longer depend on the caller's memory. */
  keep(bytes: Uint8Array): Uint8Array {
    return this.#cache.fileWith(bytes)?.bytes ?? new Uint8Array(bytes);
  }

  /** Rejects if the model cannot be read, translated or built. */
  load(reading: Uint8Array | Promise<Uint8Array>, signal?: AbortSignal): Promise<ModelFile> {
    return abortable(this.#load(reading, signal), signal);
  }

  /** For shapes of the right count and ranks. True does not promise that the graph takes them. */
  canResize(file: ModelFile, shapes: Shapes): boolean {
    if (this.#cache.planFor(file, shapes)) return true;
    const key = JSON.stringify(shapes);
    const guess = file.answers[key] ?? (file.rules && allows(file.rules, shapes));
    const answer = this.#parts.translator.canResize(file, shapes);
    if (answer !== undefined && answer !== guess) {
      file.answers[key] = answer;
      this.#storeLater(file);
    }
    return answer ?? guess ?? true;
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

  async #load(reading: Uint8Array | Promise<Uint8Array>, signal?: AbortSignal) {
    const { translator, store, isRemote } = this.#parts;
    store?.postpone();
    // These start while the model is on its way. Its own fault comes first, and theirs below.
    const engine = this.#currentEngine();
    const python = this.#startPythonIfSure();
    for (const start of [engine, python]) start.catch(() => {});
    const source = { id: ++lastFileId, bytes: await reading };
    // Other models' predictions go on during these waits.
    await python;
    const stored = await this.#storedOrStart(source.bytes);
    await engine;
    return this.#job(signal, async () => {
      let file = this.#cache.fileWith(source.bytes);
      if (!file) {
        const { plan, rules, answers = {} } = stored ?? (await translator.plan(source));
        file = { ...source, original: plan, resized: [], rules, answers };
        if (isRemote) file.rules ??= await translator.rules(file);
        if (!stored) this.#storeLater(file);
      }
      await this.#cache.session(await this.#currentEngine(), file, file.original);
      return file;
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
    const { translator, store } = this.#parts;
    const stored = await this.#storedOrStart(file.bytes, shapes);
    if (stored) return stored.plan;
    const { plan } = await translator.plan(file, shapes);
    const update = async (old?: Translation) => (old ? undefined : { plan });
    store?.writeLater(plan, { file: file.bytes, shapes, update });
    return plan;
  }

  /** With nothing stored, there is no need to see the model first. */
  async #startPythonIfSure(): Promise<void> {
    const { translator, store } = this.#parts;
    if (!translator.isRunning && (!store || (await store.isEmpty()))) await translator.start();
  }

  /** A stored translation. If there is none, Python is running by then. */
  async #storedOrStart(bytes: Uint8Array, shapes?: Shapes): Promise<Translation | undefined> {
    const { translator, store } = this.#parts;
    // Once Python runs, it translates about as fast as a file's digest is taken.
    if (translator.isRunning) return undefined;
    return (await store?.read(bytes, shapes)) ?? void (await translator.start());
  }

  /** The plan for the file's own shapes, with all that `resize` needs. */
  #storeLater(file: ModelFile): void {
    const { translator, store } = this.#parts;
    const update = async (old?: Translation) => {
      const answers = { ...old?.answers, ...file.answers };
      if (old && JSON.stringify(old.answers) === JSON.stringify(answers)) return undefined;
      file.rules ??= old?.rules ?? (await this.#job(undefined, () => translator.rules(file)));
      return file.rules && { plan: file.original, rules: file.rules, answers };
    };
    store?.writeLater(file.original, { file: file.bytes, update });
  }
}
