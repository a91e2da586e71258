import type { DataTypeLike, FormatLike } from "../tensor/dtypes.js";
import type { QuantParam } from "../tensor/metadata.js";
import type { MSTensor } from "../tensor/tensor.js";
import { pyFunction } from "../wire/py-object.js";
import type { Session } from "../wire/session.js";
import type { Result } from "./calls.js";
import type { Resample, Size } from "./images.js";

type QuantParams = readonly Partial<QuantParam>[];
type PerChannel = number | readonly number[];

interface Signatures {
  withFormat: [tensor: MSTensor, format: FormatLike];
  toFormat: [tensor: MSTensor, format: FormatLike];
  reshape: [tensor: MSTensor, shape: readonly number[]];
  rename: [tensor: MSTensor, name: string];
  withQuantParams: [tensor: MSTensor, quantParams: QuantParams, quantAxis?: number | null];
  astype: [tensor: MSTensor, dtype: DataTypeLike];
  quantize: [
    tensor: MSTensor,
    quantParams?: QuantParams | null,
    quantAxis?: number | null,
    dtype?: DataTypeLike,
  ];
  dequantize: [tensor: MSTensor];
  fromSequence: [
    values: readonly number[] | readonly bigint[] | readonly boolean[],
    dtype?: DataTypeLike,
  ];
  resize: [
    tensor: MSTensor,
    size: Size | readonly [width: number, height: number],
    resample?: Resample,
  ];
  crop: [tensor: MSTensor, top: number, left: number, height: number, width: number];
  toTensor: [tensor: MSTensor, format?: FormatLike];
  normalize: [tensor: MSTensor, mean: PerChannel, std: PerChannel];
}

/** Python's `mstensor.ops`, in camelCase. */
export type Ops<Remote extends boolean = false> = {
  readonly [Name in keyof Signatures]: (...args: Signatures[Name]) => Result<MSTensor, Remote>;
};

const SERVICES: Record<keyof Signatures, string> = {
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
  crop: "ops.crop",
  toTensor: "ops.to_tensor",
  normalize: "ops.normalize",
};

export function createOps<Remote extends boolean>(session: Session): Ops<Remote> {
  const entries = Object.entries(SERVICES).map(([name, service]) => [
    name,
    pyFunction((args, keywords) => {
      // An optional argument left undefined means its default, which None may not be.
      while (args.length && args.at(-1) === undefined) args.pop();
      return session.call(null, service, args, keywords);
    }),
  ]);
  return Object.freeze(Object.fromEntries(entries));
}

export { asKeywords } from "./calls.js";
