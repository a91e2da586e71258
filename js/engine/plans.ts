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
  if (channels.some(([input, axis, length]) => shapes[input]?.[axis] !== length)) return false;
  const changes = last_axes.flatMap(([input, before]) => {
    const length = shapes[input]?.at(-1) as number;
    const way = length === 1 ? "one" : length < before ? "shorter" : "longer";
    return length === before ? [] : [{ input, way }];
  });
  const changed = `${changes.map(({ input }) => input)}`;
  const ways = refused.filter(([inputs]) => `${inputs}` === changed).map(([, way]) => way);
  return changes.length === 0 || changes.some(({ way }) => !ways.includes(way));
}
