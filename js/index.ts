export type { Progress } from "./assets/parts.js";
export { DisposedError, PythonError, RuntimeCrashedError } from "./errors.js";
export type { Result } from "./runtime/calls.js";
export type {
  Fit,
  ImageOptions,
  ImageSource,
  ImageTensor,
  Placement,
  Resample,
  ResizeOptions,
  Size,
} from "./runtime/images.js";
export { load } from "./runtime/load.js";
export type { Ops } from "./runtime/ops.js";
export type { LoadOptions } from "./runtime/options.js";
export type { RecordFields, TensorRecord } from "./runtime/record.js";
export type { FileKind, ReadOptions, Runtime, Stats } from "./runtime/types.js";
export type { Bytes } from "./tensor/bytes.js";
export type { TensorSpec } from "./tensor/create.js";
export {
  DataType,
  type DataTypeLike,
  type DataTypeName,
  Format,
  type FormatLike,
} from "./tensor/dtypes.js";
export type { TypedArray } from "./tensor/elements.js";
export type { QuantParam } from "./tensor/metadata.js";
export type { TensorDescription } from "./tensor/show.js";
export type { MSTensor } from "./tensor/tensor.js";
export type { Values } from "./tensor/values.js";
export type {
  CallOptions,
  InWorker,
  PyAsyncIterable,
  PyClass,
  PyFunction,
  PyHandle,
  PyIterable,
  PyModule,
  PyObject,
  PyValue,
  TensorLike,
} from "./wire/py-types.js";
