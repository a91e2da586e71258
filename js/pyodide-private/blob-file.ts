import type { PyodideAPI } from "pyodide";
import { createFiles, ioError } from "./file-system.js";
import type { FileSystem } from "./types.js";

const READ_ONLY = 0o444;
// Each read of a Blob is a trip to another process, so only a larger one is read in pieces.
const WHOLE_BYTES = 2 ** 24;

declare const FileReaderSync: new () => { readAsArrayBuffer(blob: Blob): ArrayBuffer };

type Read = (stream: unknown, into: Int8Array, at: number, size: number, from: number) => number;

/** A read-only file of these bytes. A Blob, which needs a worker, is read when Python reads it. */
export function createBlobFile(fs: PyodideAPI["FS"], path: string, source: Blob | Uint8Array) {
  const isRead = ArrayBuffer.isView(source);
  const size = isRead ? source.length : source.size;
  const piece = (start: number, end: number) => {
    if (isRead) return source;
    try {
      return new Uint8Array(new FileReaderSync().readAsArrayBuffer(source.slice(start, end)));
    } catch {
      // As when the file has changed on disk since the user picked it.
      throw ioError(fs);
    }
  };
  const files = fs as unknown as FileSystem;
  // A folder's entries are an object's keys, and a file may be called "__proto__".
  const folder = files.lookupPath(path.slice(0, path.lastIndexOf("/"))).node;
  Object.setPrototypeOf(folder.contents, null);
  // Mapping a file needs all of it.
  let isInMemory = false;
  createFiles(fs)(path, size, () => {
    const bytes = piece(0, size);
    isInMemory = true;
    return bytes;
  });
  fs.chmod(path, READ_ONLY);
  if (isRead || size <= WHOLE_BYTES) return;
  const { node } = files.lookupPath(path);
  const file = node as unknown as { stream_ops: { read: Read } };
  const usual = file.stream_ops;
  const read: Read = (stream, into, at, length, from) => {
    if (isInMemory) return usual.read(stream, into, at, length, from);
    const bytes = piece(from, from + length);
    into.set(new Int8Array(bytes.buffer), at);
    return bytes.length;
  };
  file.stream_ops = { ...usual, read };
}
