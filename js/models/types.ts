// What the parts of the model host pass to each other. Python's side is translate/engine.py.
import type { DataType, Format } from "../tensor/dtypes.js";
import type { QuantParam } from "../tensor/metadata.js";

/** Where models are translated and run. */
export interface HostOptions {
  /** The URL of the folder that holds the files of `dist/`, as for `load`. */
  assets?: string | URL;
  /** With false, no translation or snapshot is read from or stored in the browser's storage. */
  cache?: boolean;
  /** A Pyodide that the page already has, to translate on, as for `load`. */
  pyodide?: object;
  /** With true, models are translated and run in workers, and the page's thread stays free. */
  worker?: boolean;
  /** The page's own onnxruntime-web module, to use in place of the one in `dist/`. */
  ort?: object;
  /** For the sessions of `ort`, such as `["webgpu"]`. By default `["cpu"]`. */
  executionProviders?: readonly (string | object)[];
}

export type Shapes = readonly (readonly number[])[];

/** A model's input or output. */
export interface Port {
  readonly name: string;
  readonly dtype: DataType;
  readonly format: Format;
  /** An image's true format, which the file may not give. */
  readonly layout: "NCHW" | "NHWC" | null;
  readonly quant_params: readonly QuantParam[];
  readonly quant_axis: number | null;
  /** -1 is a dynamic axis. Only an input's counts: an output's comes from the engine. */
  readonly shape: readonly number[];
  /** For each axis of an input, the lengths that the weights allow, or null for any. */
  readonly lengths: readonly (readonly number[] | null)[];
}

/** What a plan is made from: a .ms file, and input shapes if they are not the file's own. */
export interface Source {
  readonly bytes: Uint8Array;
  readonly shapes?: Shapes;
}

/** All that an engine needs in order to run a model without Python. */
export interface Plan {
  readonly source: Source;
  readonly onnx: Uint8Array;
  /** The large weights that had to be decoded. The engine reads the others from the file. */
  readonly weights: readonly Uint8Array[];
  readonly inputs: readonly Port[];
  readonly outputs: readonly Port[];
  /** Each size of the dynamic axes needs a plan of its own. */
  readonly provisional: boolean;
}
