import { setFloat16 } from "@petamoriken/float16";
import { describe, label } from "../describe.js";
import { countElements, type Metadata } from "./metadata.js";

// The least magnitude that rounds to infinity.
const FLOAT16_OVERFLOW = 65520;

/** A tensor's elements as a flat array, in row-major order. */
export type Values = readonly (number | bigint | boolean)[];

/** The bytes of a flat array of values. Floats are rounded; what the dtype cannot hold is an error. */
export function packValues(values: Values, { name, shape, type }: Metadata): ArrayBuffer {
  const count = countElements(shape);
  if (values.length !== count) {
    throw new RangeError(
      `${label(name)}: shape [${shape.join(", ")}] needs ${count} values in a flat array, ` +
        `got ${values.length}`,
    );
  }
  const buffer = new ArrayBuffer(count * type.itemSize);
  const elements = new type.array(buffer);
  const halves = type.name === "float16" ? new DataView(buffer) : undefined;
  const isFloat = type.name.startsWith("float");
  const isWide = !isFloat && type.itemSize === 8;
  for (let index = 0; index < count; index++) {
    const value = values[index];
    if (typeof value !== "number" && typeof value !== "bigint" && typeof value !== "boolean") {
      throw new TypeError(
        `${label(name)}: expected a flat array of numbers, got ${describe(value)} at index ${index}`,
      );
    }
    const number = Number(value);
    let fits = true;
    if (halves) {
      setFloat16(halves, index * 2, number, true);
      fits = Math.abs(number) < FLOAT16_OVERFLOW || !Number.isFinite(number);
    } else if (isWide) {
      fits = typeof value === "bigint" || Number.isSafeInteger(number);
      if (fits) elements[index] = BigInt(value);
      fits &&= elements[index] === BigInt(value);
    } else {
      elements[index] = number;
      fits = isFloat
        ? Number.isFinite(elements[index]) === Number.isFinite(number)
        : elements[index] === number && (type.name !== "bool" || number <= 1);
    }
    if (!fits) {
      throw new RangeError(
        `${label(name)}: expected values that ${type.name} can hold` +
          `${isWide ? " (bigints past 2^53)" : ""}, got ${describe(value)} at index ${index}`,
      );
    }
  }
  return buffer;
}
