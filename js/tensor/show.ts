// How a tensor appears in a console and in JSON.
import { type DataTypeName, Format } from "./dtypes.js";
import { valuesOf } from "./elements.js";
import type { Metadata, QuantParam } from "./metadata.js";

const SHOWN_VALUES = 8;

/** What `JSON.stringify` writes for a tensor: what it is, without its data. */
export interface TensorDescription {
  /** The tensor's name, which may be empty. */
  name: string;
  /** NumPy's name for the element type. */
  dtype: DataTypeName;
  /** The length of each axis. */
  shape: number[];
  /** The name of the layout. */
  format: keyof typeof Format;
  /** In bytes. */
  dataSize: number;
  /** Only if it has any. */
  quantParams?: QuantParam[];
  /** Only if it has quant params. */
  quantAxis?: number | null;
}

export function description(metadata: Metadata, dataSize: number): TensorDescription {
  const { name, type, shape, quantParams, quantAxis } = metadata;
  const format = formatName(metadata.format);
  const quantisation = quantParams.length
    ? { quantParams: quantParams.map((param) => ({ ...param })), quantAxis }
    : {};
  return { name, dtype: type.name, shape: [...shape], format, dataSize, ...quantisation };
}

/** Such as `"image" float32 [1, 3, 224, 224] NCHW`. */
export function summary({ name, type, shape, format }: Metadata): string {
  const layout = format === Format.DEFAULT_FORMAT ? "" : ` ${formatName(format)}`;
  return `${name && `"${name}" `}${type.name} [${shape.join(", ")}]${layout}`;
}

/** Such as `1, 2, 3, ...`. */
export function firstValues({ type }: Metadata, bytes: Uint8Array): string {
  const head = new Uint8Array(bytes.subarray(0, SHOWN_VALUES * type.itemSize));
  const shown = [...valuesOf(type, head.buffer)].map((value) => {
    if (type.name === "bool") return value === 1;
    return /^float(16|32)$/.test(type.name) ? Number(Number(value).toPrecision(7)) : value;
  });
  return shown.join(", ") + (head.length < bytes.length ? ", ..." : "");
}

function formatName(format: Format): keyof typeof Format {
  const names = Object.keys(Format) as (keyof typeof Format)[];
  return names.find((name) => Format[name] === format) as keyof typeof Format;
}
