// What the model host and its engines pass to each other.
import type { DataType, Format } from "../tensor/dtypes.js";
import type { QuantParam } from "../tensor/metadata.js";

export type Shapes = readonly (readonly number[])[];

/** An ONNX model, and by name the files that hold its external weights. */
export interface Graph {
  readonly onnx: Uint8Array;
  readonly files: readonly (readonly [name: string, bytes: Uint8Array])[];
}

/** A tensor as an engine takes and gives it. */
export interface Value {
  readonly dtype: DataType;
  readonly shape: readonly number[];
  readonly bytes: Uint8Array;
}

/** Runs ONNX models. Its caller makes one request at a time. */
export interface Engine {
  open(graph: Graph): Promise<EngineSession>;
  /** Ends the request under way, and with it the engine and all its sessions. */
  stop?(reason: unknown): void;
  readonly hasEnded?: boolean;
}

export interface EngineSession {
  /** Both lists are in the graph's order. The engine owns the inputs, and the caller the outputs. */
  run(inputs: readonly Value[]): Promise<Value[]>;
  release(): Promise<void>;
}

/** A model's input or output. */
export interface Port {
  readonly name: string;
  readonly dtype: DataType;
  readonly format: Format;
  readonly quant_params: readonly QuantParam[];
  readonly quant_axis: number | null;
}

/** All that an engine needs, beside the .ms file, to run it at some input shapes without Python. */
export interface Plan {
  readonly onnx: Uint8Array;
  /** The large weights that had to be decoded. The engine reads the others from the file. */
  readonly weights: readonly Uint8Array[];
  /** In a shape, -1 is a dynamic axis. */
  readonly inputs: readonly (Port & { readonly shape: readonly number[] })[];
  readonly outputs: readonly Port[];
  /** Each size of the dynamic axes needs a plan of its own. */
  readonly provisional: boolean;
}

/** Python's answers to `resize`, for when it cannot be asked. See translate/engine.py. */
export interface ResizeRules {
  readonly channels: readonly (readonly [input: number, axis: number, length: number])[];
  readonly last_axes: readonly (readonly [input: number, length: number])[];
  readonly refused: readonly (readonly [inputs: readonly number[], way: string])[];
}

export interface Translation {
  readonly plan: Plan;
  readonly rules?: ResizeRules;
  readonly answers?: ModelFile["answers"];
}

/** A .ms file that is loaded. Models of equal bytes share one. */
export interface ModelFile {
  readonly id: number;
  readonly bytes: Uint8Array;
  /** For the file's own shapes. */
  readonly original: Plan;
  /** For other shapes, from the most recently used. */
  resized: Plan[];
  rules?: ResizeRules;
  /** What Python told `resize`, by the shapes as JSON, where the rules might say otherwise. */
  readonly answers: Record<string, boolean>;
}
