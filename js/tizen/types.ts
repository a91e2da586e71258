import type { MSTensor } from "../tensor/tensor.js";
import type { HWType, NNFWType } from "./frameworks.js";

/** An element type. Tizen has no bool and no float16. */
export type TensorType = `${"INT" | "UINT"}${8 | 16 | 32 | 64}` | `FLOAT${32 | 64}`;

/** The array of a TensorType. */
export type TypedArray =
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

/** `tizen.ml` without `single`, `pipeline` and `trainer`. */
export interface ML {
  /** Makes a TensorsInfo that describes no tensor yet. */
  readonly TensorsInfo: new () => TensorsInfo;
  /** Whether a framework can run models on that hardware. Here none can, so this is false. */
  checkNNFWAvailability(nnfw: NNFWType, hw: HWType, customRequirement?: string): boolean;
}

/** The names, types and dimensions of up to 16 tensors. */
export interface TensorsInfo extends Disposable {
  /** How many tensors it describes. */
  readonly count: number;
  /** Returns the new index. */
  addTensorInfo(name: string | null, type: TensorType, dimensions: Axes): number;
  /** `addTensorInfo` with a tensor's name, dtype and reversed shape. Not in Tizen. */
  addTensorInfoLike(tensor: MSTensor): number;
  /** Always four. */
  getDimensions(index: number): number[];
  /** Takes up to four, and pads them at the end with 1. */
  setDimensions(index: number, dimensions: Axes): void;
  /** The empty string if it has none. */
  getTensorName(index: number): string;
  /** Null removes the name. */
  setTensorName(index: number, name: string | null): void;
  /** The element type, such as "UINT8". */
  getTensorType(index: number): TensorType;
  /** Changes the element type, and so the size. */
  setTensorType(index: number, type: TensorType): void;
  /** In bytes. Index -1 gives the total. */
  getTensorSize(index: number): number;
  /** New, zeroed tensors in Python's heap, which the caller disposes of. */
  getTensorsData(): TensorsData;
  /** An independent copy, names included. */
  clone(): TensorsInfo;
  /** Whether counts, types and dimensions are the same. Names play no part. */
  equals(other: TensorsInfo): boolean;
  /** Makes any later use an AbortError. A TensorsInfo holds no memory in Python's heap. */
  dispose(): void;
}

/** The contents of the tensors that a TensorsInfo describes. Reads and writes copy. */
export interface TensorsData extends Disposable {
  /** How many tensors it holds. */
  readonly count: number;
  /** A fresh copy on each read. */
  readonly tensorsInfo: TensorsInfo;
  /** Copies out a region: by default from the start, and with size -1 to the end of each axis. */
  getTensorRawData(index: number, location?: Axes, size?: Axes): TensorRawData;
  /** Copies in a value for each element of a region. One that the type cannot hold is refused. */
  setTensorRawData(index: number, buffer: Values, location?: Axes, size?: Axes): void;
  /** A copy whose shape is the four dimensions reversed; the caller disposes of it. Not in Tizen. */
  getTensor(index: number): MSTensor;
  /** Copies in a tensor of the entry's type, whose shape is its dimensions reversed. Not in Tizen. */
  setTensor(index: number, tensor: MSTensor): void;
  /** Frees the tensors' memory. */
  dispose(): void;
}

/** A copy of a region. */
export interface TensorRawData {
  /** The elements, in the array of the tensor's type. */
  readonly data: TypedArray;
  /** In bytes. */
  readonly size: number;
  /** The region's four extents. */
  readonly shape: number[];
}
