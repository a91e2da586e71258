import { checkKeys, classOf } from "../describe.js";
import { type Bytes, isArrayBuffer } from "../tensor/bytes.js";
import type { DataType, DataTypeLike, Format, FormatLike } from "../tensor/dtypes.js";
import type { QuantParam } from "../tensor/metadata.js";
import type { MSTensor } from "../tensor/tensor.js";
import type { Handle } from "../wire/handle.js";
import { handleOf, standFor } from "../wire/py-object.js";
import type { PyObject } from "../wire/py-types.js";
import { andThen, type Session } from "../wire/session.js";
import { asKeywords, type Result } from "./calls.js";
import { fileBytes } from "./file-bytes.js";

/** What a record's fields take. They need not agree with each other until `toTensor`. */
export interface RecordFields {
  /** The tensor's name. */
  name: string;
  /** The type of the elements. */
  dataType: DataTypeLike;
  /** The length of each axis. */
  dims: readonly number[];
  /** What the axes mean. */
  format: FormatLike;
  /** The elements' bytes, which are copied. */
  data: Bytes;
  /** How the integers stand for real values. */
  quantParams: readonly Partial<QuantParam>[];
  /** MindSpore Lite's number for the tensor's role in a graph. */
  nodeType: number;
}

interface RecordMethods<Remote extends boolean> extends Disposable {
  /** Sets all of these fields, or on an error none. */
  update(fields: Partial<RecordFields>): Result<void, Remote>;
  /** The record as the bytes of a `.record` file. */
  toBytes(): Result<ArrayBuffer, Remote>;
  /** A tensor of the fields, which must now agree. `quantAxis` is for one quant param a channel. */
  toTensor(quantAxis?: number): Result<MSTensor, Remote>;
  /** Frees the record. Harmless twice. */
  dispose(): void;
}

/** MindIR's tensor. Each read gives a copy. */
export interface TensorRecord extends RecordMethods<false> {
  /** The tensor's name. */
  name: string;
  /** MindSpore Lite's number for the tensor's role in a graph. */
  nodeType: number;
  /** The type of the elements. */
  get dataType(): DataType;
  set dataType(value: RecordFields["dataType"]);
  /** The length of each axis. */
  get dims(): number[];
  set dims(value: RecordFields["dims"]);
  /** What the axes mean. */
  get format(): Format;
  set format(value: RecordFields["format"]);
  /** The elements' bytes. */
  get data(): ArrayBuffer;
  set data(value: RecordFields["data"]);
  /** How the integers stand for real values. */
  get quantParams(): QuantParam[];
  set quantParams(value: RecordFields["quantParams"]);
}

type LaterFields = { readonly [Field in keyof RecordFields]: Promise<TensorRecord[Field]> };

/** A record in a worker. An assignment could not report its error, so fields change by `update`. */
export interface RemoteTensorRecord extends RecordMethods<true>, LaterFields {}

const FIELDS: Record<keyof RecordFields, string> = {
  name: "name",
  dataType: "data_type",
  dims: "dims",
  format: "format",
  data: "data",
  quantParams: "quant_params",
  nodeType: "node_type",
};

export function createRecord(session: Session, source: unknown = {}): unknown {
  let made: unknown;
  if (classOf(source) === "MSTensor") made = session.service("bridge.records.from_tensor", source);
  else if (ArrayBuffer.isView(source) || isArrayBuffer(source)) {
    made = session.service("bridge.records.from_bytes", fileBytes(source, "record"));
  } else made = session.call(null, "bridge.records.create", [], keywords(source));
  return andThen(made, (record: PyObject) => wrap(session, record));
}

function wrap(session: Session, record: PyObject): object {
  const update = (fields: unknown) =>
    session.call(null, "bridge.records.update", [record], keywords(fields));
  const handle = {
    update,
    toBytes: () => record.to_bytes(),
    toTensor: (quantAxis?: number) => record.to_tensor(quantAxis),
    dispose: record.$dispose,
  };
  for (const [field, attribute] of Object.entries(FIELDS)) {
    Object.defineProperty(handle, field, {
      enumerable: true,
      get: () => record.$get(attribute),
      set(value) {
        if (session.channel.remote) {
          throw new TypeError(`a worker's record changes by \`await update({ ${field} })\``);
        }
        update({ [field]: value });
      },
    });
  }
  return Object.preventExtensions(standFor(handle, handleOf(record) as Handle, "TensorRecord"));
}

function keywords(fields: unknown): object {
  checkKeys(fields, Object.keys(FIELDS), "record");
  const given = Object.entries(asKeywords(fields as object));
  return Object.fromEntries(
    given.map(([key, value]) => [FIELDS[key as keyof RecordFields], value]),
  );
}
