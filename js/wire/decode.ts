// Messages from Python to JavaScript values; py_src/mstensor/bridge/encode.py writes them.
import { disposeWith } from "../disposal.js";
import { DisposedError, PythonError } from "../errors.js";
import { elementType, Format } from "../tensor/dtypes.js";
import type { Metadata, QuantParam } from "../tensor/metadata.js";
import { BufferStorage } from "../tensor/storage.js";
import { Tensor } from "../tensor/tensor.js";
import { type Caller, Handle, HeapStorage } from "./handle.js";
import type { HeapArray, Packet } from "./packet.js";
import { type Abilities, createPyObject } from "./py-object.js";

type TensorNode = (HeapArray | { copy: number; dtype: number; shape: number[] }) & {
  name?: string;
  format?: Format;
  quantParams?: Node[];
  quantAxis?: number | null;
};

type Node =
  | null
  | boolean
  | number
  | string
  | Node[]
  | TensorNode
  | { dict: [string, Node][] }
  | { bytes: number }
  | { bigint: string }
  | { number: string }
  | ({ object: number } & Abilities)
  | { error: string; message: string; traceback: string; disposed: boolean };

/** Reads one message. */
export class Decoder {
  /** The tensors and objects made so far, in order. */
  readonly made: Disposable[] = [];
  readonly #session: Caller;
  readonly #packet: Packet;

  constructor(session: Caller, packet: Packet) {
    this.#session = session;
    this.#packet = packet;
  }

  read(): unknown {
    return this.#value(JSON.parse(this.#packet.text));
  }

  #value(node: Node): unknown {
    if (node === null || typeof node !== "object") return node;
    if ("dtype" in node) return this.#keep(this.#tensor(node));
    if (Array.isArray(node)) return this.#container(() => node.map((item) => this.#value(item)));
    if ("dict" in node) {
      return this.#container(() =>
        Object.fromEntries(node.dict.map(([key, item]) => [key, this.#value(item)])),
      );
    }
    if ("bytes" in node) return this.#packet.buffers[node.bytes]?.buffer;
    if ("number" in node) return Number(node.number);
    if ("bigint" in node) {
      return node.bigint.startsWith("-") ? -BigInt(node.bigint.slice(1)) : BigInt(node.bigint);
    }
    if ("object" in node) {
      const handle = new Handle(this.#session, node.object);
      return this.#keep(createPyObject(handle, node));
    }
    throw node.disposed
      ? new DisposedError(node.message)
      : new PythonError(node.error, node.message, node.traceback);
  }

  #tensor(node: TensorNode): Tensor {
    const quantParams = node.quantParams?.map((param) => this.#value(param) as QuantParam);
    if (!("copy" in node)) return heapTensor(this.#session, node, quantParams);
    const storage = new BufferStorage(this.#packet.buffers[node.copy] as Uint8Array);
    return new Tensor(metadataOf(node, quantParams), storage);
  }

  #keep(value: Disposable): Disposable {
    this.made.push(value);
    return value;
  }

  #container(fill: () => object): object {
    const first = this.made.length;
    return disposeAllWith(fill(), this.made.slice(first));
  }
}

export function heapTensor(session: Caller, node: HeapArray, quantParams?: QuantParam[]): Tensor {
  const storage = new HeapStorage(session, node.tensor, node.address);
  return new Tensor(metadataOf(node, quantParams), storage);
}

function metadataOf(node: TensorNode, quantParams: QuantParam[] = []): Metadata {
  const { name = "", shape, dtype, format = Format.DEFAULT_FORMAT, quantAxis = null } = node;
  return { name, shape, type: elementType(dtype), format, quantParams, quantAxis };
}

// Apart from the Decoder, so that a container keeps only its own contents from the collector.
function disposeAllWith(container: object, contents: Disposable[]): object {
  return disposeWith(container, () => {
    for (const item of contents) item[Symbol.dispose]();
  });
}
