import type { MSTensor } from "../tensor/tensor.js";

export type TensorType = `${"INT" | "UINT"}${8 | 16 | 32 | 64}` | `FLOAT${32 | 64}`;

type TypedArray =
  | Int8Array
  | Uint8Array
  | Int16Array
  | Uint16Array
  | Int32Array
  | Uint32Array
  | BigInt64Array
  | BigUint64Array
  | Float32Array
  | Float64Array;

/** Dimensions, a location or a size: innermost axis first, the reverse of an MSTensor's shape. */
export type Axes = readonly number[];

/** Element values; an ArrayBuffer alone is raw bytes. */
export type Values = readonly (number | bigint)[] | TypedArray | Uint8ClampedArray | ArrayBuffer;

/** The containers of `tizen.ml`. */
export interface ML {
  readonly TensorsInfo: new () => TensorsInfo;
}

/** The names, types and dimensions of up to 16 tensors. */
export interface TensorsInfo extends Disposable {
  readonly count: number;
  /** Returns the new index. */
  addTensorInfo(name: string | null, type: TensorType, dimensions: Axes): number;
  /** `addTensorInfo` with a tensor's name, dtype and reversed shape. Not in Tizen. */
  addTensorInfoLike(tensor: MSTensor): number;
  /** Always four. */
  getDimensions(index: number): number[];
  setDimensions(index: number, dimensions: Axes): void;
  getTensorName(index: number): string;
  setTensorName(index: number, name: string | null): void;
  getTensorType(index: number): TensorType;
  setTensorType(index: number, type: TensorType): void;
  /** In bytes. Index -1 gives the total. */
  getTensorSize(index: number): number;
  /** New, zeroed tensors in Python's heap, which the caller disposes of. */
  getTensorsData(): TensorsData;
  clone(): TensorsInfo;
  /** Whether counts, types and dimensions are the same. Names play no part. */
  equals(other: TensorsInfo): boolean;
  dispose(): void;
}

/** The contents of the tensors that a TensorsInfo describes. Reads and writes copy. */
export interface TensorsData extends Disposable {
  readonly count: number;
  /** A fresh copy on each read. */
  readonly tensorsInfo: TensorsInfo;
  getTensorRawData(index: number, location?: Axes, size?: Axes): TensorRawData;
  setTensorRawData(index: number, buffer: Values, location?: Axes, size?: Axes): void;
  /** A copy whose shape is the four dimensions reversed; the caller disposes of it. Not in Tizen. */
  getTensor(index: number): MSTensor;
  /** Copies in a tensor of the entry's type, whose shape is its dimensions reversed. Not in Tizen. */
  setTensor(index: number, tensor: MSTensor): void;
  dispose(): void;
}

/** A copy of a region. */
export interface TensorRawData {
  readonly data: TypedArray;
  /** In bytes. */
  readonly size: number;
  /** The region's four extents. */
  readonly shape: number[];
}
