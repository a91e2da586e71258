// The JavaScript side of py_src/mstensor/bridge/models.py.
import { DisposedError, RuntimeCrashedError } from "../errors.js";
import { load } from "../runtime/load.js";
import { sessionOf } from "../runtime/methods.js";
import type { DataType, Format } from "../tensor/dtypes.js";
import type { MSTensor } from "../tensor/tensor.js";
import type { Session } from "../wire/session.js";

export type Shapes = readonly (readonly number[])[];

/** A model's input or output. */
export interface Port {
  readonly name: string;
  readonly onnx_name: string;
  readonly dtype: DataType;
  readonly format: Format;
}

/** All that the engine needs to run a model at some input shapes, without Python. */
export interface Plan {
  /** The .ms file, from which the engine reads large float32 weights. */
  readonly file: Uint8Array;
  /** The other large weights, decoded. */
  readonly weights: readonly ArrayBuffer[];
  readonly onnx: ArrayBuffer;
  /** In a shape, -1 is a dynamic axis. */
  readonly inputs: readonly (Port & { readonly shape: readonly number[] })[];
  readonly outputs: readonly Port[];
  /** Each size of the dynamic axes needs a plan of its own. */
  readonly provisional: boolean;
}

type Reply = Omit<Plan, "file" | "weights"> & { weights: MSTensor[] } & Disposable;

/** Turns models into plans, on the runtime that `load` shares with the rest of the page. */
export class Translator {
  readonly #assets: string | URL | undefined;
  #session: Session | undefined;

  constructor(assets: string | URL | undefined) {
    this.#assets = assets;
  }

  /** Starts Python, or starts it again if it has ended. */
  async start(): Promise<void> {
    const session = sessionOf(await load({ assets: this.#assets }));
    await session.channel.install("translator");
    // Now, while the engine and the model are still on their way.
    session.service("bridge.models.ready");
    this.#session = session;
  }

  /**
   * The plan for the file's own shapes or for these; null if `resize` refuses them. It comes at
   * once unless Python has ended. A fault is a rejection, never a throw.
   */
  translate(file: Uint8Array, shapes?: Shapes): Plan | null | Promise<Plan | null> {
    try {
      return this.#plan(file, shapes);
    } catch (error) {
      const hasEnded = error instanceof DisposedError || error instanceof RuntimeCrashedError;
      return hasEnded ? this.start().then(() => this.#plan(file, shapes)) : Promise.reject(error);
    }
  }

  #plan(file: Uint8Array, shapes: Shapes | undefined): Plan | null {
    const session = this.#session as Session;
    using reply = session.service("bridge.models.plan", file, shapes) as Reply | null;
    if (!reply) return null;
    return { ...reply, file, weights: reply.weights.map((tensor) => tensor.getData()) };
  }
}
