// Messages from Python to JavaScript values; py_src/mstensor/bridge/encode.py writes them.
import { disposeWith } from "../disposal.js";
import { DisposedError, PythonError } from "../errors.js";
import { elementType, Format } from "../tensor/dtypes.js";
import type { Metadata, QuantParam } from "../tensor/metadata.js";
import { BufferStorage } from "../tensor/storage.js";
import { stateOf, Tensor, type TensorState } from "../tensor/tensor.js";
import { type Caller, Handle, HeapStorage } from "./handle.js";
import type { HeapArray, Packet } from "./packet.js";
import { type Abilities, createPyObject } from "./py-object.js";

const READ_ONLY = {
  array: "Python's array is read-only",
  unawaited: "a plain `def` in a worker does not wait for its callbacks; make it an `async def`",
};

type TensorNode = (HeapArray | { copy: number; dtype: number; shape: number[] }) & {
  name?: string;
  format?: Format;
  quantParams?: Node[];
  quantAxis?: number | null;
  /** For a callback's argument that is a copy: the number by which to send a write back. */
  lent?: number;
  /** Or why no write could arrive. */
  readOnly?: keyof typeof READ_ONLY;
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
  readonly #signal: AbortSignal | undefined;
  readonly #lent: [number, TensorState, Uint8Array | undefined][] = [];
  readonly #unawaited: TensorState[] = [];

  /** A generator in the message is the work of its call, and so has that call's `signal`. */
  constructor(session: Caller, packet: Packet, signal?: AbortSignal) {
    this.#session = session;
    this.#packet = packet;
    this.#signal = signal;
  }

  read(): unknown {
    return this.#value(JSON.parse(this.#packet.text));
  }

  /** Frees what a message holds that nobody will see. */
  discard(): void {
    const node = JSON.parse(this.#packet.text);
    if (node?.error === undefined) this.#value(node);
    for (const each of this.made) each[Symbol.dispose]();
  }

  /** The lent copies that a callback has changed, with their bytes unless Python has those. */
  writes(): [number, Uint8Array | undefined][] {
    return this.#lent.filter(([, { version }]) => version).map(([id, , bytes]) => [id, bytes]);
  }

  /** The error that a callback got for a write, if Python is not waiting for that callback. */
  unheardRefusal(): Error | undefined {
    return this.#unawaited.find(({ refusal }) => refusal)?.refusal;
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
      const signal = node.generator ? this.#signal : undefined;
      return this.#keep(createPyObject(handle, node, signal && { signal }));
    }
    throw node.disposed
      ? new DisposedError(node.message)
      : new PythonError(node.error, node.message, node.traceback);
  }

  #tensor(node: TensorNode): Tensor {
    const quantParams = node.quantParams?.map((param) => this.#value(param) as QuantParam);
    const bytes = "copy" in node ? this.#packet.buffers[node.copy] : undefined;
    const tensor = bytes
      ? new Tensor(metadataOf(node, quantParams), new BufferStorage(bytes))
      : heapTensor(this.#session, node as HeapArray, quantParams);
    const state = stateOf(tensor);
    if (node.lent !== undefined) this.#lent.push([node.lent, state, bytes]);
    if (node.readOnly) state.readOnly = READ_ONLY[node.readOnly];
    if (node.readOnly === "unawaited") this.#unawaited.push(state);
    return tensor;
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
