// A DOMException has the name, code and message that Tizen's WebAPIException has.
import { PythonError } from "../errors.js";

const NAMES = new Map([
  ["InvalidValuesError", "InvalidValuesError"],
  ["TypeMismatchError", "TypeMismatchError"],
  ["AbortError", "AbortError"],
  ["MemoryError", "AbortError"],
]);

/** Runs a call into Python, and gives its refusals Tizen's names. */
export function asTizen<Result>(call: () => unknown): Result {
  try {
    return call() as Result;
  } catch (error) {
    // A TypeError is a value that cannot even be passed to Python.
    if (error instanceof TypeError) throw typeMismatch(error.message);
    const name = error instanceof PythonError && NAMES.get(error.type);
    throw name ? new DOMException(error.message, name) : error;
  }
}

export function typeMismatch(message: string): DOMException {
  return new DOMException(message, "TypeMismatchError");
}

export function disposed(subject: "TensorsInfo" | "TensorsData"): never {
  throw new DOMException(`${subject} is disposed`, "AbortError");
}
