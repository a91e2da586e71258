// What runs ONNX models, wherever it does.
import type { DataType } from "../tensor/dtypes.js";

/** An ONNX model, and by name the files that hold its external weights. */
export interface OnnxModel {
  readonly onnx: Uint8Array;
  readonly files: readonly (readonly [name: string, bytes: Uint8Array])[];
}

export interface Value {
  readonly shape: readonly number[];
  readonly bytes: Uint8Array;
}

/** The dtypes of a model's inputs and outputs. */
export type Signature = Record<"inputs" | "outputs", readonly DataType[]>;

/** Its caller makes one request at a time. */
export interface Engine {
  open(model: OnnxModel, dtypes: Signature): Promise<EngineSession>;
  /** Ends the request under way, and with it the engine and all its sessions. */
  stop?(reason: unknown): void;
  readonly ended?: AbortSignal;
}

export interface EngineSession {
  /** Both lists are in the graph's order. The engine owns the inputs, and the caller the outputs. */
  run(inputs: readonly Value[]): Promise<Value[]>;
  release(): Promise<void>;
}
