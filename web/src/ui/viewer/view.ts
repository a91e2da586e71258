import type { Item } from "../../state/types.js";

/** The axes that span the shown plane, and an index on every axis. */
export interface View {
  rows: number | null;
  columns: number | null;
  colour: number | null;
  at: number[];
}

export type Role = "rows" | "columns" | "colour";

export function movedTo(view: View, shape: number[], ...moves: [number | null, number][]): View {
  const at = [...view.at];
  for (const [axis, index] of moves) {
    if (axis !== null && Number.isInteger(index)) {
      at[axis] = Math.max(0, Math.min(index, (shape[axis] ?? 1) - 1));
    }
  }
  return { ...view, at };
}

/** Whichever role had the axis gets this role's old one. */
export function withAxis(view: View, shape: number[], role: Role, axis: number | null): View {
  const next = { ...view, [role]: axis };
  for (const other of ["rows", "columns", "colour"] as const) {
    if (other !== role && axis !== null && view[other] === axis) next[other] = view[role];
  }
  next.columns ??= shape.findIndex((_, each) => each !== next.rows && each !== next.colour);
  if (next.rows === null || !canBeColour(shape, next.colour)) next.colour = null;
  return next;
}

export function canBeColour(shape: number[], axis: number | null): boolean {
  return axis !== null && shape.length >= 3 && [3, 4].includes(shape[axis] ?? 0);
}

export interface PlaneProps {
  item: Item;
  /** Whether a quantised tensor is shown dequantised. */
  real: boolean;
  view: View;
  onChange(view: View): void;
}
