// The JavaScript side of py_src/mstensor/bridge/models.py.
import { DisposedError, RuntimeCrashedError } from "../errors.js";
import { sessionOf } from "../runtime/methods.js";
import { BufferStorage } from "../tensor/storage.js";
import { bytesOf, stateOf, type Tensor } from "../tensor/tensor.js";
import type { Session } from "../wire/session.js";
import { inPieces } from "./pieces.js";
import type { ModelFile, Plan, ResizeRules, Shapes, Translation } from "./types.js";

type Source = Pick<ModelFile, "id" | "bytes">;

interface PlanReply extends Omit<Plan, "onnx" | "weights">, Disposable {
  readonly onnx: ArrayBuffer;
  readonly weights: Tensor[];
  /** Whether any of the file's weights has to be decoded. */
  readonly decodes: boolean;
  /** Null if working them out takes time. */
  readonly rules: ResizeRules | null;
}

interface Python {
  readonly session: Session;
  /** Python's number for each file that it holds open, by the file's id. */
  readonly open: Map<number, number>;
}

/** Turns files into plans. Python holds a file open, with its decoded weights, for later shapes. */
export class Translator {
  readonly #startRuntime: () => Promise<{ readonly ops: object }>;
  #starting: Promise<Python> | undefined;
  #python: Python | undefined;

  constructor(startRuntime: () => Promise<{ readonly ops: object }>) {
    this.#startRuntime = startRuntime;
  }

  get isRunning(): boolean {
    return !!this.#python;
  }

  start(): Promise<Python> {
    this.#starting ??= this.#start().catch((error) => {
      this.#starting = undefined;
      throw error;
    });
    return this.#starting;
  }

  /** For the file's own shapes, or for these. Starts Python again if it has ended. */
  async plan(file: Source, shapes?: Shapes): Promise<Translation> {
    const ask = async () => this.#ask(await this.start(), file, "plan", shapes);
    using reply = (await ask().catch((error) => {
      if (hasEnded(error)) return ask();
      throw error;
    })) as PlanReply;
    const { inputs, outputs, provisional, decodes } = reply;
    const weights = reply.weights.map(ownBytes);
    // Most models are never resized, and fresh memory is most of the cost of the next file's copy.
    if (!shapes && !decodes) await this.#release(file.id);
    const plan = { onnx: new Uint8Array(reply.onnx), weights, inputs, outputs, provisional };
    return { plan, rules: reply.rules ?? undefined };
  }

  /** Undefined if Python is not running. */
  async rules(file: Source): Promise<ResizeRules | undefined> {
    return this.#python && ((await this.#ask(this.#python, file, "rules")) as ResizeRules);
  }

  /** Undefined if Python cannot answer at once. */
  canResize(file: Source, shapes: Shapes): boolean | undefined {
    if (!this.#python || this.#python.session.channel.remote) return undefined;
    const { session, open } = this.#python;
    try {
      if (!open.has(file.id)) open.set(file.id, service(session, "hold", file.bytes) as number);
      return service(session, "takes", open.get(file.id), shapes) as boolean;
    } catch (error) {
      this.#notice(error);
      return undefined;
    }
  }

  /** Has Python let go of all other files. */
  async keepOnly(ids: ReadonlySet<number>): Promise<void> {
    for (const id of this.#python?.open.keys() ?? []) if (!ids.has(id)) await this.#release(id);
  }

  async #release(id: number): Promise<void> {
    const { session, open } = this.#python ?? {};
    const number = open?.get(id);
    if (!session || !open?.delete(id)) return;
    try {
      await service(session, "release", number);
    } catch (error) {
      this.#notice(error);
    }
  }

  async #start(): Promise<Python> {
    const session = sessionOf(await this.#startRuntime());
    await session.channel.install("translator");
    // Now, while the engine and the model are still on their way.
    await service(session, "ready");
    this.#python = { session, open: new Map() };
    return this.#python;
  }

  async #ask({ session, open }: Python, file: Source, name: string, ...args: unknown[]) {
    try {
      if (!open.has(file.id)) open.set(file.id, await hold(session, file.bytes));
      return await service(session, name, open.get(file.id), ...args);
    } catch (error) {
      this.#notice(error);
      throw error;
    }
  }

  #notice(error: unknown): void {
    if (hasEnded(error)) this.#python = this.#starting = undefined;
  }
}

async function hold(session: Session, bytes: Uint8Array): Promise<number> {
  if (!session.channel.remote) return service(session, "hold", bytes) as number;
  await inPieces(bytes, async (piece, offset) => service(session, "receive", piece, offset));
  return service(session, "hold_received") as Promise<number>;
}

function service(session: Session, name: string, ...args: unknown[]): unknown {
  return session.service(`bridge.models.${name}`, ...args);
}

/** What came from a worker is ours already; what lies in Python's heap is copied. */
function ownBytes(tensor: Tensor): Uint8Array {
  const state = stateOf(tensor);
  return state.storage instanceof BufferStorage ? bytesOf(state) : new Uint8Array(bytesOf(state));
}

function hasEnded(error: unknown): boolean {
  return error instanceof DisposedError || error instanceof RuntimeCrashedError;
}
