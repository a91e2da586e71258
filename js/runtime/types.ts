import type { Bytes } from "../tensor/bytes.js";
import type { TensorSpec } from "../tensor/create.js";
import type { DataTypeLike, FormatLike } from "../tensor/dtypes.js";
import type { MSTensor } from "../tensor/tensor.js";
import type { PyObject, PyValue } from "../wire/py-object.js";
import type { Result } from "./calls.js";
import type { ImageOptions, ImageSource } from "./images.js";
import type { Ops } from "./ops.js";
import type { RecordFields, RemoteTensorRecord, TensorRecord } from "./record.js";

export type FileKind = "npy" | "npz" | "safetensors" | "record" | "raw";

export interface ReadOptions {
  filename?: string;
  kind?: FileKind | "ms";
  /** For raw bytes. */
  shape?: readonly number[];
  dtype?: DataTypeLike;
}

/** The live tensor handles, their bytes, and the size of Pyodide's heap. */
export interface Stats {
  tensors: number;
  bytes: number;
  heapBytes: number;
}

export interface Methods<Remote extends boolean> extends Disposable {
  tensor(spec: TensorSpec): MSTensor;
  /** Runs Python source as a new module. */
  module(source: string): Promise<PyObject>;
  import(name: string): Promise<PyObject>;
  readonly ops: Ops<Remote>;
  record(
    source?: Partial<RecordFields> | Bytes | MSTensor,
  ): Remote extends true ? Promise<RemoteTensorRecord> : TensorRecord;
  read(bytes: Bytes | Blob, options?: ReadOptions): Promise<MSTensor[] & Disposable>;
  write(
    tensors: MSTensor | readonly MSTensor[] | Readonly<Record<string, MSTensor>>,
    kind: FileKind,
  ): Promise<ArrayBuffer>;
  fromImage(source: ImageSource, options?: ImageOptions): Promise<MSTensor>;
  toImageData(tensor: MSTensor, options?: { format?: FormatLike }): Result<ImageData, Remote>;
  stats(): Result<Stats, Remote>;
  /** Lets the runtime go, for everyone who shares it. */
  dispose(): void;
}

/** Python on this thread. */
export interface Runtime extends Methods<false> {
  /** Pyodide's own API, untyped so that its package need not be installed. */
  readonly pyodide: PyValue;
}

/** Python in a worker. */
export interface WorkerRuntime extends Methods<true> {
  /** Rejects pending calls with an AbortError, restarts the worker and reloads its modules. */
  cancel(): Promise<void>;
  terminate(): void;
}
