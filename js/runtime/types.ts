import type { Bytes } from "../tensor/bytes.js";
import type { TensorSpec } from "../tensor/create.js";
import type { DataTypeLike, FormatLike } from "../tensor/dtypes.js";
import type { MSTensor } from "../tensor/tensor.js";
import type { PyModule, PyObject, PyValue } from "../wire/py-types.js";
import type { Result } from "./calls.js";
import type { ImageOptions, ImageSource, ImageTensor } from "./images.js";
import type { Ops } from "./ops.js";
import type { RecordFields, RemoteTensorRecord, TensorRecord } from "./record.js";

/** The kinds of file that can be written. */
export type FileKind = "npy" | "npz" | "safetensors" | "record" | "raw";

/** What `read` needs where the bytes alone do not tell. */
export interface ReadOptions {
  /** Names the tensor of a file that holds no name, and its extension may tell the kind. */
  filename?: string;
  /** By default the content tells it. */
  kind?: FileKind | "ms";
  /** For raw bytes, the length of each axis. */
  shape?: readonly number[];
  /** For raw bytes, the type of the elements. */
  dtype?: DataTypeLike;
}

/** What a runtime holds. */
export interface Stats {
  /** The tensors in Python's heap that JavaScript has not disposed of. */
  tensors: number;
  /** Their size. */
  bytes: number;
  /** The size of the heap, which never shrinks. */
  heapBytes: number;
}

/** What Python on this thread and Python in a worker both offer. */
export interface Methods<Remote extends boolean> extends Disposable {
  /**
   * Makes a tensor: zeroed and float32, unless `spec` says otherwise.
   * @example rt.tensor({ shape: [2, 2], data: [1, 2, 3, 4] })
   */
  tensor(spec: TensorSpec): MSTensor;
  /**
   * Runs Python source as a new module.
   * @example const py = await rt.module("def double(a): return a * 2")
   */
  module(source: string): Promise<PyObject>;
  /** Runs Python source as a new module whose interface is `T`, which `mstensor types` writes. */
  module<T>(source: string): Promise<PyModule<T, Remote>>;
  /** Imports a Python module, such as one of the `files` that the runtime was given. */
  import(name: string): Promise<PyObject>;
  /**
   * Imports a Python module whose interface is `T`, which `mstensor types` writes.
   * @example const py = await rt.import<Pipeline>("pipeline")
   */
  import<T>(name: string): Promise<PyModule<T, Remote>>;
  /** Python's `mstensor.ops`, in camelCase. */
  readonly ops: Ops<Remote>;
  /** A MindIR tensor record: empty, or from fields, the bytes of a record, or a tensor. */
  record(
    source?: Partial<RecordFields> | Bytes | MSTensor,
  ): Remote extends true ? Promise<RemoteTensorRecord> : TensorRecord;
  /**
   * The tensors in an npy, npz, safetensors, record or raw file; of a model, its constants.
   * @example const [weights] = await rt.read(await (await fetch("weights.npy")).blob())
   */
  read(bytes: Bytes | Blob, options?: ReadOptions): Promise<MSTensor[] & Disposable>;
  /** The bytes of a file that holds `tensors`. The keys of an object are their names in it. */
  write(
    tensors: MSTensor | readonly MSTensor[] | Readonly<Record<string, MSTensor>>,
    kind: FileKind,
  ): Promise<ArrayBuffer>;
  /**
   * An image as a model's input: by default RGB, NCHW and float32 from 0 to 1.
   * @example await rt.fromImage(photo, { size: { width: 224, height: 224 } })
   */
  fromImage(source: ImageSource, options?: ImageOptions): Promise<ImageTensor>;
  /** An image tensor as pixels for a canvas. */
  toImageData(
    tensor: MSTensor,
    options?: {
      /** For a tensor that does not know its own layout. */
      format?: FormatLike;
    },
  ): Result<ImageData, Remote>;
  /** The live tensors and the size of the heap, which show a leak. */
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
  /** Rejects pending calls with an AbortError, restarts every worker and reloads its modules. */
  cancel(): Promise<void>;
  /** Ends the worker for good. Pending calls reject with an AbortError. */
  terminate(): void;
}
