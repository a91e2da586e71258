// A model's bytes, from each kind of source.
import { absoluteUrl, IN_NODE, nodeFs } from "../assets/platform.js";
import { classOf, describe } from "../describe.js";
import { type Bytes, isArrayBuffer, viewBytes } from "../tensor/bytes.js";
import { BusinessError, Code, coded } from "./faults.js";
import { settings } from "./settings.js";

/** Gives bytes that the caller cannot change: a model reads them for as long as it lives. */
type Keep = (bytes: Uint8Array) => Uint8Array;

export interface SourceKind<Source> {
  /** Throws for a bad argument. */
  check(source: Source): void;
  /** Throws for a source that is plainly no model, where that can be told at once. */
  glance(source: Source): void;
  read(source: Source, keep: Keep): Uint8Array | Promise<Uint8Array>;
}

export const BUFFER: SourceKind<Bytes> = {
  check(buffer) {
    if (buffer != null && !isBytes(buffer)) throw wrongKind("an ArrayBuffer", buffer);
    if (buffer?.byteLength) return;
    const found = buffer ? "an empty or detached buffer" : describe(buffer);
    throw new BusinessError(Code.EMPTY_BUFFER, `expected a model's bytes, got ${found}`);
  },
  glance: (buffer) => checkHead(viewBytes(buffer), buffer.byteLength),
  read: (buffer, keep) => keep(viewBytes(buffer)),
};

export const FILE: SourceKind<string | URL> = {
  check(path) {
    if (path == null || path === "") {
      throw new BusinessError(Code.BAD_PATH, `expected a model's path, got ${describe(path)}`);
    }
    if (typeof path !== "string" && classOf(path) !== "URL") throw wrongKind("a path or URL", path);
  },
  glance(path) {
    const fs = !settings.readFile && blockingFs();
    if (!fs || /^(?!file:)[a-z]{2,}:/i.test(`${path}`)) return;
    let fd: number | undefined;
    try {
      fd = fs.openSync(/^file:/i.test(`${path}`) ? new URL(path) : path, "r");
      DESCRIPTOR.glance(fd);
    } catch (cause) {
      throw "code" in (cause as Error) ? unreadable(path, cause) : cause;
    } finally {
      if (fd !== undefined) fs.closeSync(fd);
    }
  },
  read: (path, keep) =>
    readPath(`${path}`, keep).catch((cause) => Promise.reject(unreadable(path, cause))),
};

export const DESCRIPTOR: SourceKind<number> = {
  check(fd) {
    if (fd != null && typeof fd !== "number") throw wrongKind("a file descriptor", fd);
    if (IN_NODE && Number.isInteger(fd) && fd > 0) return;
    const message = IN_NODE
      ? `expected a file descriptor above 0, got ${describe(fd)}`
      : "file descriptors are not supported in a browser; load from a buffer or a URL";
    throw new BusinessError(Code.BUILD_FROM_FD, message);
  },
  glance(fd) {
    const [fs, head] = [blockingFs(), new Uint8Array(8)];
    if (fs) checkHead(head.subarray(0, fs.readSync(fd, head, 0, 8, 0)), fs.fstatSync(fd).size);
  },
  /** The whole file, as a device maps it: the descriptor's position is neither used nor moved. */
  async read(fd) {
    const { fstatSync, readSync } = await nodeFs();
    const bytes = new Uint8Array(fstatSync(fd).size);
    let size = 0;
    for (let count = 1; count && size < bytes.length; size += count) {
      count = readSync(fd, bytes, size, bytes.length - size, size);
    }
    return bytes.subarray(0, size);
  },
};

/** Node has this from version 20.16. */
const blockingFs = () => IN_NODE && process.getBuiltinModule?.("node:fs");

/** A model starts with the offset of its root table, and an identifier. */
function checkHead(head: Uint8Array, size: number): void {
  const identifier = String.fromCharCode(...head.subarray(4, 8));
  if (identifier !== "MSL2") {
    throw new Error(`expected a .ms model with the identifier MSL2, got ${describe(identifier)}`);
  }
  if (new DataView(head.buffer, head.byteOffset).getUint32(0, true) >= size) {
    throw new Error(`the model is truncated: it has only ${size} bytes`);
  }
}

async function readPath(path: string, keep: Keep): Promise<Uint8Array> {
  if (settings.readFile) {
    const bytes = await settings.readFile(path);
    if (isBytes(bytes)) return keep(viewBytes(bytes));
    throw new TypeError(`expected readFile to give bytes, got ${describe(bytes)}`);
  }
  const url = new URL(await absoluteUrl(path));
  if (IN_NODE && url.protocol === "file:") return (await nodeFs()).promises.readFile(url);
  const response = await fetch(url);
  if (!response.ok) throw new Error(`the server answered ${response.status} for ${url}`);
  const bytes = new Uint8Array(await response.arrayBuffer());
  // A model's first byte may be "<" too, but its fourth is the top of a small offset.
  if (response.headers.get("content-type")?.startsWith("text/html") && bytes[3]) {
    throw new Error(`the server sent an HTML page in place of ${url}`);
  }
  return bytes;
}

function unreadable(path: string | URL, cause: unknown): unknown {
  const isDenied = (cause as { code?: string } | undefined)?.code === "EACCES";
  return coded(isDenied ? Code.BUILD_FROM_PATH : Code.BAD_PATH, `cannot read "${path}"`, cause);
}

function isBytes(value: unknown): value is Bytes {
  return isArrayBuffer(value) || ArrayBuffer.isView(value);
}

function wrongKind(expected: string, found: unknown): BusinessError {
  return new BusinessError(Code.BAD_SOURCE_KIND, `expected ${expected}, got ${describe(found)}`);
}
