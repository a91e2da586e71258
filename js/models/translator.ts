// The JavaScript side of py_src/mstensor/bridge/models.py.
import { inPieces } from "../engine/pieces.js";
import { DisposedError, RuntimeCrashedError } from "../errors.js";
import { sessionOf } from "../runtime/methods.js";
import { BufferStorage } from "../tensor/storage.js";
import { bytesOf, stateOf, type Tensor } from "../tensor/tensor.js";
import type { Session } from "../wire/session.js";
import type { Plan, Source } from "./types.js";

type Reply = Omit<Plan, "onnx" | "weights"> & Disposable & { onnx: ArrayBuffer; weights: Tensor[] };

/** By these Python knows a file again. Random, as two copies of the package may share a Pyodide. */
const keys = new WeakMap<Uint8Array, string>();

/** Turns .ms files into plans, in a Python that starts when it is first needed. */
export class Translator {
  isRunning = false;
  readonly #startRuntime: () => Promise<{ readonly ops: object }>;
  #session: Promise<Session> | undefined;

  constructor(startRuntime: () => Promise<{ readonly ops: object }>) {
    this.#startRuntime = startRuntime;
  }

  start(): Promise<Session> {
    this.#session ??= this.#start().catch((error) => {
      this.#session = undefined;
      throw error;
    });
    return this.#session;
  }

  /** Starts Python again if it has ended. */
  async plan(source: Source): Promise<Plan> {
    try {
      return await translate(await this.start(), source);
    } catch (error) {
      if (!(error instanceof DisposedError || error instanceof RuntimeCrashedError)) throw error;
      [this.#session, this.isRunning] = [undefined, false];
      return translate(await this.start(), source);
    }
  }

  async #start(): Promise<Session> {
    const session = sessionOf(await this.#startRuntime());
    await session.channel.install("translator");
    // Imports the translator now, while the engine and the model are still on their way.
    await session.service("bridge.models.begin", "");
    this.isRunning = true;
    return session;
  }
}

async function translate(session: Session, source: Source): Promise<Plan> {
  const call = async (name: string, ...args: unknown[]) =>
    session.service(`bridge.models.${name}`, ...args);
  const { bytes, shapes } = source;
  if (!keys.has(bytes)) keys.set(bytes, `${Math.random()}`);
  const isKept = await call("begin", keys.get(bytes));
  // Only a worker's Python is ours alone, so that no other file's pieces can come between.
  if (!isKept && session.channel.remote) await inPieces(bytes, (piece) => call("receive", piece));
  const whole = isKept || session.channel.remote ? null : bytes;
  using reply = (await call("plan", keys.get(bytes), shapes, whole)) as Reply;
  const { inputs, outputs, provisional } = reply;
  const [onnx, weights] = [new Uint8Array(reply.onnx), reply.weights.map(ownBytes)];
  return { source, onnx, weights, inputs, outputs, provisional };
}

/** What came from a worker is ours already; what lies in Python's heap is copied. */
function ownBytes(tensor: Tensor): Uint8Array {
  const state = stateOf(tensor);
  return state.storage instanceof BufferStorage ? bytesOf(state) : new Uint8Array(bytesOf(state));
}
