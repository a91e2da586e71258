import { checkKeys, describe, isBlob } from "../describe.js";
import { type Bytes, isArrayBuffer } from "../tensor/bytes.js";
import type { Session } from "../wire/session.js";
import { asKeywords } from "./calls.js";
import { checkFileSize, fileBytes } from "./file-bytes.js";
import { fromImage, toImageData } from "./images.js";
import { createOps } from "./ops.js";
import { createRecord } from "./record.js";
import type { Methods, ReadOptions } from "./types.js";

type Shared = "ops" | "record" | "read" | "write" | "fromImage" | "toImageData";

const sessions = new WeakMap<object, Session>();

/** The methods that are the same on this thread and for a worker. */
export function sharedMethods<Remote extends boolean>(session: Session) {
  const ops = createOps<Remote>(session);
  sessions.set(ops, session);
  // What a worker's method refuses at once is a rejection too.
  const settled =
    <Args extends unknown[]>(method: (session: Session, ...args: Args) => unknown) =>
    (...args: Args) =>
      session.channel.remote ? (async () => method(session, ...args))() : method(session, ...args);
  return {
    ops,
    record: settled(createRecord),
    toImageData: settled(toImageData),
    fromImage: (source, options) => fromImage(session, source, options),
    read: (bytes, options) => read(session, bytes, options),
    write: async (tensors, kind) => session.call(null, "formats.files.write", [tensors], { kind }),
  } as Pick<Methods<Remote>, Shared>;
}

/** For the package's other entry points, which reach Python through a user's runtime. */
export function sessionOf(runtime: { readonly ops: object }): Session {
  const session = sessions.get(runtime?.ops);
  if (session) return session;
  throw new TypeError(`expected a runtime from load(), got ${describe(runtime)}`);
}

async function read(session: Session, source: Bytes | Blob, options: ReadOptions = {}) {
  checkKeys(options, ["filename", "kind", "shape", "dtype"], "read");
  const keywords = { filename: (source as File | undefined)?.name, ...asKeywords(options) };
  let bytes: unknown = source;
  if (isBlob(source)) {
    checkFileSize(source.size);
    bytes = await source.arrayBuffer();
  }
  if (!ArrayBuffer.isView(bytes) && !isArrayBuffer(bytes)) {
    throw new TypeError(`read: expected bytes or a Blob, got ${describe(bytes)}`);
  }
  return session.call(null, "formats.files.read", [fileBytes(bytes, "read")], keywords);
}
