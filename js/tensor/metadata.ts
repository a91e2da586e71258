// The same rules as py_src/mstensor/checks.py, for tensors that are made where no Python runs.
import { checkKeys, describe, label } from "../describe.js";
import {
  type DataTypeLike,
  type ElementType,
  elementType,
  Format,
  type FormatLike,
} from "./dtypes.js";

const MAX_RANK = 32;
const MAX_INT32 = 2 ** 31 - 1;
const CHANNEL_PADDED = ["NHWC4", "HW4", "NC4", "NC4HW4", "NC8HW8"];

/** MindSpore Lite's QuantParam table. */
export interface QuantParam {
  /** A real value is `scale * (integer - zeroPoint)`. */
  readonly scale: number;
  /** The integer that stands for 0. */
  readonly zeroPoint: number;
  /** How many bits of each integer are used. */
  readonly numBits: number;
  /** The least real value seen in calibration. */
  readonly min: number;
  /** The greatest real value seen in calibration. */
  readonly max: number;
  /** Whether the least integer is left unused. */
  readonly narrowRange: boolean;
  /** Whether the converter has filled this param in. */
  readonly inited: boolean;
  /** The converter's correction of a weight's variance, a factor. */
  readonly varCorr: number;
  /** The converter's correction of a weight's mean, an offset. */
  readonly meanCorr: number;
  /** The DataType of the integers. */
  readonly dstDtype: number;
  /** MindSpore Lite's number for the way of rounding. */
  readonly roundType: number;
  /** MindSpore Lite's number for the way in which its kernels multiply. */
  readonly multiplier: number;
}

const QUANT_DEFAULTS: QuantParam = {
  scale: 1,
  zeroPoint: 0,
  numBits: 8,
  min: 0,
  max: 0,
  narrowRange: true,
  inited: false,
  varCorr: 1,
  meanCorr: 0,
  dstDtype: 32,
  roundType: 1,
  multiplier: 1,
};
const QUANT_INTEGERS = ["zeroPoint", "numBits", "dstDtype", "roundType", "multiplier"];

export interface MetadataSpec {
  /** Empty by default. */
  name?: string;
  /** The length of each axis; `[]` for a scalar. */
  shape: readonly number[];
  /** By default that of a typed array in `data`, or else float32. */
  dtype?: DataTypeLike;
  /** What the axes mean. DEFAULT_FORMAT by default. */
  format?: FormatLike;
  /** How the integers stand for real values: one for all, or one a channel. */
  quantParams?: readonly Partial<QuantParam>[];
  /** The channel axis, which several quant params need. */
  quantAxis?: number | null;
}

export interface Metadata {
  readonly name: string;
  readonly shape: readonly number[];
  readonly type: ElementType;
  readonly format: Format;
  readonly quantParams: readonly QuantParam[];
  readonly quantAxis: number | null;
}

/** 0 where an axis is dynamic, as upstream. */
export function countElements(shape: readonly number[]): number {
  return shape.reduce((count, axis) => count * Math.max(axis, 0), 1);
}

export function checkedMetadata(spec: MetadataSpec): Metadata {
  const { name = "", dtype = "float32", format = Format.DEFAULT_FORMAT, quantParams = [] } = spec;
  if (typeof name !== "string") {
    throw new TypeError(`a tensor's name must be a string, got ${describe(name)}`);
  }
  const subject = label(name);
  const type = elementType(dtype, subject);
  const shape = checkedShape(spec.shape, type, subject);
  if (!Array.isArray(quantParams)) {
    throw new TypeError(
      `${subject}: expected an array of quant params, got ${describe(quantParams)}`,
    );
  }
  return {
    name,
    shape,
    type,
    format: checkedFormat(format, subject),
    quantParams: Array.from(quantParams, (param) => checkedQuantParam(param, subject)),
    quantAxis: checkedQuantAxis(spec.quantAxis ?? null, quantParams.length, shape, subject),
  };
}

function checkedShape(shape: unknown, type: ElementType, subject: string): number[] {
  if (!Array.isArray(shape)) {
    throw new TypeError(`${subject}: expected a shape as an array, got ${describe(shape)}`);
  }
  if (shape.length > MAX_RANK) {
    throw new RangeError(`${subject}: expected at most ${MAX_RANK} axes, got ${shape.length}`);
  }
  const axes = Array.from(shape, (axis, index) =>
    checkedInteger(axis, 0, MAX_INT32, `axis ${index}`, subject),
  );
  // Empty axes count as 1, since the strides of an empty tensor must fit too.
  const extent = countElements(axes.map((axis) => axis || 1)) * type.itemSize;
  if (extent > MAX_INT32) {
    throw new RangeError(
      `${subject}: expected at most ${MAX_INT32} bytes, ` +
        `but shape [${axes.join(", ")}] of ${type.name} spans ${extent}`,
    );
  }
  return axes;
}

function checkedInteger(value: unknown, min: number, max: number, what: string, subject: string) {
  const isInteger = Number.isInteger(value);
  // Adding 0 turns -0 into 0.
  if (isInteger && (value as number) >= min && (value as number) <= max)
    return (value as number) + 0;
  throw new (isInteger ? RangeError : TypeError)(
    `${subject}: expected an integer from ${min} to ${max} for ${what}, got ${describe(value)}`,
  );
}

function checkedFormat(format: unknown, subject: string): Format {
  const found = Object.entries(Format).find((entry) => entry.some((part) => part === format));
  if (!found) {
    throw new (Number.isInteger(format) || typeof format === "string" ? RangeError : TypeError)(
      `${subject}: expected a format among ${Object.keys(Format).join(", ")}; got ${describe(format)}`,
    );
  }
  if (CHANNEL_PADDED.includes(found[0])) {
    throw new RangeError(
      `${subject}: expected a format without channel padding, such as NHWC; got ${found[0]}`,
    );
  }
  return found[1] as Format;
}

function checkedQuantParam(param: Partial<QuantParam>, subject: string): QuantParam {
  checkKeys(param, Object.keys(QUANT_DEFAULTS), `${subject}, quant param`);
  for (const [key, value] of Object.entries(param)) {
    const expected = typeof QUANT_DEFAULTS[key as keyof QuantParam];
    if (QUANT_INTEGERS.includes(key))
      checkedInteger(value, -MAX_INT32 - 1, MAX_INT32, key, subject);
    else if (typeof value !== expected) {
      throw new TypeError(`${subject}: expected a ${expected} for ${key}, got ${describe(value)}`);
    }
  }
  return { ...QUANT_DEFAULTS, ...param };
}

function checkedQuantAxis(axis: unknown, count: number, shape: number[], subject: string) {
  if (axis === null && count > 1) {
    throw new RangeError(`${subject}: ${count} quant params need a quant axis, got none`);
  }
  if (axis === null || count === 0) return null;
  const rank = shape.length;
  const index = (checkedInteger(axis, -rank, rank - 1, "the quant axis", subject) + rank) % rank;
  if (count === 1) return null;
  if (shape[index] !== count) {
    throw new RangeError(
      `${subject}: axis ${index} of shape [${shape.join(", ")}] needs ${shape[index]} ` +
        `quant params, got ${count}`,
    );
  }
  return index;
}
