export type { Progress } from "./assets/parts.js";
export { DisposedError, PythonError, RuntimeCrashedError } from "./errors.js";
export type { ImageOptions } from "./runtime/images.js";
export { load } from "./runtime/load.js";
export type { LoadOptions } from "./runtime/options.js";
export type { TensorRecord } from "./runtime/record.js";
export type { ReadOptions, Runtime, Stats } from "./runtime/types.js";
export type { TensorSpec } from "./tensor/create.js";
export { DataType, Format } from "./tensor/dtypes.js";
export type { TypedArray } from "./tensor/elements.js";
export type { QuantParam } from "./tensor/metadata.js";
export type { TensorDescription } from "./tensor/show.js";
export type { MSTensor } from "./tensor/tensor.js";
export type {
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
