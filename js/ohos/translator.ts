// The JavaScript side of py_src/mstensor/bridge/models.py.
import { DisposedError, RuntimeCrashedError } from "../errors.js";
import { load } from "../runtime/load.js";
import { sessionOf } from "../runtime/methods.js";
import type { DataType, Format } from "../tensor/dtypes.js";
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
  /** The .ms file. */
  readonly file: Uint8Array;
  readonly onnx: ArrayBuffer;
  /** In a shape, -1 is a dynamic axis. */
  readonly inputs: readonly (Port & { readonly shape: readonly number[] })[];
  readonly outputs: readonly Port[];
  /** Each size of the dynamic axes needs a plan of its own. */
  readonly provisional: boolean;
}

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
    this.#session = session;
  }

  /** The plan for the file's own shapes. */
  async translate(file: Uint8Array): Promise<Plan> {
    return (await this.#request("plan", file)) as Plan;
  }

  /**
   * The plan for other shapes, or null for those that `resize` refuses. It comes at once unless
   * Python has ended. Shapes that the graph cannot take give a rejection, never a throw.
   */
  resize(file: Uint8Array, shapes: Shapes): Plan | null | Promise<Plan | null> {
    return this.#request("resized_plan", file, shapes);
  }

  #request(service: string, file: Uint8Array, ...rest: unknown[]) {
    const call = (): Plan | null => {
      const reply = (this.#session as Session).service(`bridge.models.${service}`, file, ...rest);
      return reply === null ? null : { ...(reply as Omit<Plan, "file">), file };
    };
    try {
      return call();
    } catch (error) {
      const hasEnded = error instanceof DisposedError || error instanceof RuntimeCrashedError;
      return hasEnded ? this.start().then(call) : Promise.reject(error);
    }
  }
}
