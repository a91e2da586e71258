// The faults of a file that must be found before its bytes are copied into Python.
import { PythonError } from "../errors.js";
import { type Bytes, checkAttached, MAX_BYTES, viewBytes } from "../tensor/bytes.js";

const grouped = (count: number) => count.toLocaleString("en-US");

/** Throws what Python's readers throw for a file past a limit. */
export function checkFileSize(size: number): void {
  if (size <= MAX_BYTES) return;
  const message =
    `expected at most ${grouped(MAX_BYTES)} bytes in a file, got ${grouped(size)}; ` +
    "split it, or read it with Python on a desktop";
  throw new PythonError("FormatError", message, `FormatError: ${message}\n`);
}

export function fileBytes(source: Bytes, subject: string): Uint8Array {
  checkAttached(source, subject);
  checkFileSize(source.byteLength);
  return viewBytes(source);
}
