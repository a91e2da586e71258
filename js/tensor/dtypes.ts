import { describe } from "../describe.js";

/** OpenHarmony's DataType, plus bool, which real models report. */
export const DataType = Object.freeze({
  TYPE_UNKNOWN: 0,
  NUMBER_TYPE_BOOL: 30,
  NUMBER_TYPE_INT8: 32,
  NUMBER_TYPE_INT16: 33,
  NUMBER_TYPE_INT32: 34,
  NUMBER_TYPE_INT64: 35,
  NUMBER_TYPE_UINT8: 37,
  NUMBER_TYPE_UINT16: 38,
  NUMBER_TYPE_UINT32: 39,
  NUMBER_TYPE_UINT64: 40,
  NUMBER_TYPE_FLOAT16: 42,
  NUMBER_TYPE_FLOAT32: 43,
  NUMBER_TYPE_FLOAT64: 44,
});
export type DataType = (typeof DataType)[keyof typeof DataType];

/** OpenHarmony's Format, plus the other layouts of MindSpore Lite's schema. */
export const Format = Object.freeze({
  DEFAULT_FORMAT: -1,
  NCHW: 0,
  NHWC: 1,
  NHWC4: 2,
  HWKC: 3,
  HWCK: 4,
  KCHW: 5,
  CKHW: 6,
  KHWC: 7,
  CHWK: 8,
  HW: 9,
  HW4: 10,
  NC: 11,
  NC4: 12,
  NC4HW4: 13,
  NCDHW: 15,
  NWC: 16,
  NCW: 17,
  NC8HW8: 18,
});
export type Format = (typeof Format)[keyof typeof Format];

export type DataTypeName = "bool" | `${"int" | "uint"}${8 | 16 | 32 | 64}` | `float${16 | 32 | 64}`;
export type DataTypeLike = DataType | DataTypeName;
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
