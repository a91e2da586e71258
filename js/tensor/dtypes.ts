import { describe } from "../describe.js";

/** OpenHarmony's DataType, plus bool, which real models report. */
export enum DataType {
  /** No type. A tensor cannot have it. */
  TYPE_UNKNOWN = 0,
  /** One byte: 0 is false, and any other is true. */
  NUMBER_TYPE_BOOL = 30,
  /** Signed integers of 8 bits. */
  NUMBER_TYPE_INT8 = 32,
  /** Signed integers of 16 bits. */
  NUMBER_TYPE_INT16 = 33,
  /** Signed integers of 32 bits. */
  NUMBER_TYPE_INT32 = 34,
  /** Signed integers of 64 bits. */
  NUMBER_TYPE_INT64 = 35,
  /** Unsigned integers of 8 bits. */
  NUMBER_TYPE_UINT8 = 37,
  /** Unsigned integers of 16 bits. */
  NUMBER_TYPE_UINT16 = 38,
  /** Unsigned integers of 32 bits. */
  NUMBER_TYPE_UINT32 = 39,
  /** Unsigned integers of 64 bits. */
  NUMBER_TYPE_UINT64 = 40,
  /** Floats of 16 bits. */
  NUMBER_TYPE_FLOAT16 = 42,
  /** Floats of 32 bits. */
  NUMBER_TYPE_FLOAT32 = 43,
  /** Floats of 64 bits. */
  NUMBER_TYPE_FLOAT64 = 44,
}

/** OpenHarmony's Format, plus the other layouts of MindSpore Lite's schema. */
export enum Format {
  /** No layout is known. */
  DEFAULT_FORMAT = -1,
  /** Batch, channels, height, width. */
  NCHW = 0,
  /** Batch, height, width, channels. */
  NHWC = 1,
  /** NHWC with the channels padded to a multiple of 4. A tensor cannot have it. */
  NHWC4 = 2,
  /** Weights: height, width, kernels, channels. */
  HWKC = 3,
  /** Weights: height, width, channels, kernels. */
  HWCK = 4,
  /** Weights: kernels, channels, height, width. */
  KCHW = 5,
  /** Weights: channels, kernels, height, width. */
  CKHW = 6,
  /** Weights: kernels, height, width, channels. */
  KHWC = 7,
  /** Weights: channels, height, width, kernels. */
  CHWK = 8,
  /** Height, width. */
  HW = 9,
  /** HW padded to a multiple of 4. A tensor cannot have it. */
  HW4 = 10,
  /** Batch, channels. */
  NC = 11,
  /** NC with the channels padded to a multiple of 4. A tensor cannot have it. */
  NC4 = 12,
  /** NCHW with the channels in blocks of 4. A tensor cannot have it. */
  NC4HW4 = 13,
  /** Batch, channels, depth, height, width. */
  NCDHW = 15,
  /** Batch, width, channels. */
  NWC = 16,
  /** Batch, channels, width. */
  NCW = 17,
  /** NCHW with the channels in blocks of 8. A tensor cannot have it. */
  NC8HW8 = 18,
}

/** Leaves each enum a frozen object from names to numbers, with no way back, as on a device. */
export function plainEnums(...enums: Record<string, string | number>[]): void {
  for (const members of enums) {
    for (const [key, value] of Object.entries(members)) {
      if (typeof value === "string") delete members[key];
    }
    Object.freeze(members);
  }
}
plainEnums(DataType, Format);

/** NumPy's name for an element type. */
export type DataTypeName = "bool" | `${"int" | "uint"}${8 | 16 | 32 | 64}` | `float${16 | 32 | 64}`;
/** A DataType, or NumPy's name for one, such as "float32". */
export type DataTypeLike = DataType | DataTypeName;
/** A Format, or its name, such as "NHWC". */
export type FormatLike = Format | keyof typeof Format;

interface TypedArrayClass {
  new (
    buffer: ArrayBuffer,
  ): ArrayBufferView<ArrayBuffer> & {
    [index: number]: number | bigint;
    readonly length: number;
  };
  readonly BYTES_PER_ELEMENT: number;
  readonly name: string;
}

export interface ElementType {
  readonly dtype: DataType;
  readonly name: DataTypeName;
  /** The typed array that holds the elements' bits in every engine. */
  readonly array: TypedArrayClass;
  readonly itemSize: number;
}

const ARRAYS: Record<DataTypeName, TypedArrayClass> = {
  int8: Int8Array,
  int16: Int16Array,
  int32: Int32Array,
  int64: BigInt64Array,
  uint8: Uint8Array,
  uint16: Uint16Array,
  uint32: Uint32Array,
  uint64: BigUint64Array,
  float32: Float32Array,
  float64: Float64Array,
  float16: Uint16Array,
  bool: Uint8Array,
};

const BY_NAME_OR_NUMBER = new Map<unknown, ElementType>();
const BY_ARRAY_CLASS = new Map<string, ElementType>();
for (const [name, array] of Object.entries(ARRAYS) as [DataTypeName, TypedArrayClass][]) {
  const dtype = DataType[`NUMBER_TYPE_${name.toUpperCase()}` as keyof typeof DataType];
  const type = { dtype, name, array, itemSize: array.BYTES_PER_ELEMENT };
  BY_NAME_OR_NUMBER.set(name, type).set(dtype, type);
  if (name === "float16") BY_ARRAY_CLASS.set("Float16Array", type);
  else if (name !== "bool") BY_ARRAY_CLASS.set(array.name, type);
  if (name === "uint8") BY_ARRAY_CLASS.set("Uint8ClampedArray", type);
}

export function elementType(dtype: unknown, subject = "dtype"): ElementType {
  const type = BY_NAME_OR_NUMBER.get(dtype);
  if (type) return type;
  const names = Object.keys(ARRAYS).join(", ");
  throw new TypeError(`${subject}: expected a DataType or one of ${names}; got ${describe(dtype)}`);
}

/** A typed array's own element type; undefined for anything else. */
export function impliedType(value: unknown): ElementType | undefined {
  return ArrayBuffer.isView(value)
    ? BY_ARRAY_CLASS.get((value as Uint8Array)[Symbol.toStringTag])
    : undefined;
}
