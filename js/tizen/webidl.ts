// The conversions that WebIDL makes of arguments, on which Tizen's programs rely.
import { describe } from "../describe.js";
import { typeMismatch } from "./exceptions.js";

/** WebIDL would also turn NaN into 0 and wrap at 32 bits, which only hides a mistake. */
export function toLong(value: unknown, what = "the index"): number {
  const number = typeof value === "symbol" ? Number.NaN : Number(value);
  if (Number.isNaN(number)) {
    throw typeMismatch(`expected a number for ${what}, got ${describe(value)}`);
  }
  return Math.trunc(number);
}

/** What is not an array is left for Python to refuse. */
export function toLongs(values: unknown, what: string): unknown {
  const isArray = Array.isArray(values) || (ArrayBuffer.isView(values) && "length" in values);
  if (!isArray) return values;
  return Array.from(values as ArrayLike<unknown>, (each, axis) => toLong(each, `${what}[${axis}]`));
}

export function toNullableString(value: unknown): string | null {
  if (typeof value === "symbol") throw typeMismatch(`expected a string, got ${describe(value)}`);
  return value === null || value === undefined ? null : String(value);
}

export function checkEnum(value: unknown, members: readonly string[], what: string): void {
  if (members.includes(String(value))) return;
  throw typeMismatch(`expected ${what} among ${members.join(", ")}; got ${describe(value)}`);
}
