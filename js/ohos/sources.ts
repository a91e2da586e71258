// A model's bytes, from each kind of source. What can be told at once is thrown, not rejected.
import { absoluteUrl, IN_NODE, nodeFs } from "../assets/platform.js";
import { describe } from "../describe.js";
import { type Bytes, isArrayBuffer, viewBytes } from "../tensor/bytes.js";
import { BusinessError, Code, coded } from "./faults.js";
import { recall } from "./recent.js";
import { settings } from "./settings.js";

export function bytesOfBuffer(buffer: Bytes): Uint8Array {
  if (buffer != null && !isBytes(buffer)) throw wrongKind("an ArrayBuffer", buffer);
  if (!buffer?.byteLength) {
    const found = buffer ? "an empty or detached buffer" : describe(buffer);
    throw new BusinessError(Code.EMPTY_BUFFER, `expected a model's bytes, got ${found}`);
  }
  return privateCopy(buffer);
}

export function bytesOfFile(path: string | URL): Promise<Uint8Array> {
  if (path == null || path === "") {
    throw new BusinessError(Code.BAD_PATH, `expected a model's path, got ${describe(path)}`);
  }
  if (typeof path !== "string" && !(path instanceof URL)) throw wrongKind("a path or URL", path);
  return readPath(`${path}`).catch((cause) => {
    const isUnreadable = cause?.code === "EACCES";
    throw coded(
      isUnreadable ? Code.BUILD_FROM_PATH : Code.BAD_PATH,
      `cannot read "${path}"`,
      cause,
    );
  });
}

export function bytesOfDescriptor(fd: number): Promise<Uint8Array> {
  if (fd != null && typeof fd !== "number") throw wrongKind("a file descriptor", fd);
  if (!IN_NODE) {
    const message = "file descriptors are not supported in a browser; load from a buffer or a URL";
    throw new BusinessError(Code.BUILD_FROM_FD, message);
  }
  if (!Number.isInteger(fd) || fd <= 0) {
    const message = `expected a file descriptor above 0, got ${describe(fd)}`;
    throw new BusinessError(Code.BUILD_FROM_FD, message);
  }
  return readDescriptor(fd);
}

async function readPath(path: string): Promise<Uint8Array> {
  if (settings.readFile) {
    const bytes = await settings.readFile(path);
    if (isBytes(bytes)) return privateCopy(bytes);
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

/** The whole file, as a device maps it: the descriptor's position is neither used nor moved. */
async function readDescriptor(fd: number): Promise<Uint8Array> {
  const { fstatSync, readSync } = await nodeFs();
  const bytes = new Uint8Array(fstatSync(fd).size);
  let size = 0;
  for (let count = 1; count && size < bytes.length; size += count) {
    count = readSync(fd, bytes, size, bytes.length - size, size);
  }
  return bytes.subarray(0, size);
}

function isBytes(value: unknown): value is Bytes {
  return isArrayBuffer(value) || ArrayBuffer.isView(value);
}

/** A model reads its bytes for as long as it lives, and the caller may reuse the buffer. */
function privateCopy(bytes: Bytes): Uint8Array {
  const view = viewBytes(bytes);
  return recall(view)?.file ?? new Uint8Array(view);
}

function wrongKind(expected: string, found: unknown): BusinessError {
  return new BusinessError(Code.BAD_SOURCE_KIND, `expected ${expected}, got ${describe(found)}`);
}
