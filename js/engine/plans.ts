// Which shapes a plan runs, and which a model takes.
import { elementType } from "../tensor/dtypes.js";
import type { Metadata } from "../tensor/metadata.js";
import type { Plan, Port, ResizeRules, Shapes } from "./types.js";

export function metadataOf(port: Port, shape: readonly number[]): Metadata {
  const { name, dtype, format, quant_params: quantParams, quant_axis: quantAxis } = port;
  return { name, shape, type: elementType(dtype), format, quantParams, quantAxis };
}

/** Whether the plan runs inputs of these shapes as it is. */
export function takes({ inputs, provisional }: Plan, shapes: Shapes): boolean {
  if (provisional) return false;
  return inputs.every(({ shape }, index) =>
    shape.every((length, axis) => length === -1 || length === shapes[index]?.[axis]),
  );
}

export function allows({ channels, last_axes, refused }: ResizeRules, shapes: Shapes): boolean {
  const changed = last_axes.filter(([input, length]) => shapes[input]?.at(-1) !== length);
  return (
    channels.every(([input, axis, length]) => shapes[input]?.[axis] === length) &&
    !refused.some((inputs) => `${inputs}` === `${changed.map(([input]) => input)}`)
  );
}
