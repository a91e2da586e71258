import { checkKeys } from "../describe.js";
import type { DataTypeLike, FormatLike } from "../tensor/dtypes.js";
import type { QuantParam } from "../tensor/metadata.js";
import type { MSTensor } from "../tensor/tensor.js";
import { pyFunction } from "../wire/py-object.js";
import type { Session } from "../wire/session.js";
import { asKeywords, type Result } from "./calls.js";
import {
  type Fit,
  type Placement,
  RESIZE_OPTIONS,
  type Resample,
  type ResizeOptions,
  type Size,
} from "./images.js";

/** Python's `mstensor.ops`, in camelCase. The caller disposes of the tensors that they give. */
export interface Ops<Remote extends boolean = false> {
  /** The same memory under another layout label. No data moves. */
  readonly withFormat: (tensor: MSTensor, format: FormatLike) => Result<MSTensor, Remote>;
  /** The data moved from the tensor's own layout to `format`, such as NHWC to NCHW. */
  readonly toFormat: (tensor: MSTensor, format: FormatLike) => Result<MSTensor, Remote>;
  /** The same memory in another shape. One axis may be -1. */
  readonly reshape: (tensor: MSTensor, shape: readonly number[]) => Result<MSTensor, Remote>;
  /** The same memory under another name. */
  readonly rename: (tensor: MSTensor, name: string) => Result<MSTensor, Remote>;
  /** The same memory with other quant params. Several need `quantAxis`. */
  readonly withQuantParams: (
    tensor: MSTensor,
    quantParams: readonly Partial<QuantParam>[],
    quantAxis?: number | null,
  ) => Result<MSTensor, Remote>;
  /** The values in another element type. */
  readonly astype: (tensor: MSTensor, dtype: DataTypeLike) => Result<MSTensor, Remote>;
  /** Real values as integers, by these quant params or else the tensor's own. */
  readonly quantize: (
    tensor: MSTensor,
    quantParams?: readonly Partial<QuantParam>[] | null,
    quantAxis?: number | null,
    dtype?: DataTypeLike,
  ) => Result<MSTensor, Remote>;
  /** The real values that a quantised tensor's integers stand for. */
  readonly dequantize: (tensor: MSTensor) => Result<MSTensor, Remote>;
  /** A tensor with one axis that holds these values. */
  readonly fromSequence: (
    values: readonly number[] | readonly bigint[] | readonly boolean[],
    dtype?: DataTypeLike,
  ) => Result<MSTensor, Remote>;
  /** An image or mask in another size: Pillow's resize, or with `antialias: false` OpenCV's. */
  readonly resize: (
    tensor: MSTensor,
    size: Size | readonly [width: number, height: number],
    resample?: Resample,
    options?: ResizeOptions,
  ) => Result<MSTensor, Remote>;
  /** The scale and offset with which `resize` puts this image into `size`, to map boxes back. */
  readonly placement: (
    tensor: MSTensor,
    size: Size | readonly [width: number, height: number],
    fit?: Fit,
  ) => Result<Placement, Remote>;
  /** A window on an image, in pixels from its top left corner. */
  readonly crop: (
    tensor: MSTensor,
    top: number,
    left: number,
    height: number,
    width: number,
  ) => Result<MSTensor, Remote>;
  /** A uint8 image as float32 from 0 to 1, with a batch axis, by default in NCHW. */
  readonly toTensor: (tensor: MSTensor, format?: FormatLike) => Result<MSTensor, Remote>;
  /** `(tensor - mean) / std`, with one number for all channels or one for each. */
  readonly normalize: (
    tensor: MSTensor,
    mean: number | readonly number[],
    std: number | readonly number[],
  ) => Result<MSTensor, Remote>;
}

const SERVICES: Record<keyof Ops, string> = {
  withFormat: "ops.with_format",
  toFormat: "ops.to_format",
  reshape: "ops.reshape",
  rename: "ops.rename",
  withQuantParams: "ops.with_quant_params",
  astype: "ops.astype",
  quantize: "ops.quantize",
  dequantize: "ops.dequantize",
  fromSequence: "from_sequence",
  resize: "ops.resize",
  placement: "ops.images.placement_fields",
  crop: "ops.crop",
  toTensor: "ops.to_tensor",
  normalize: "ops.normalize",
};

export function createOps<Remote extends boolean>(session: Session): Ops<Remote> {
  const entries = Object.entries(SERVICES).map(([name, service]) => [
    name,
    pyFunction((args, given) => {
      // The options of resize are keywords in Python.
      const options = name === "resize" && args.length === 4 ? args.pop() : undefined;
      if (options !== undefined) checkKeys(options, RESIZE_OPTIONS, name);
      const keywords = options ? { ...asKeywords(options), ...given } : given;
      // An optional argument left undefined means its default, which None may not be.
      while (args.length && args.at(-1) === undefined) args.pop();
      return session.call(null, service, args, keywords);
    }),
  ]);
  return Object.freeze(Object.fromEntries(entries));
}
