import type { Bundle, Manifest, RuntimeFile } from "../assets/locate.js";

/** A message to or from Python: JSON, and the buffers that its nodes name by index. */
export interface Packet {
  readonly text: string;
  readonly buffers: readonly Uint8Array[];
  /** Takes the bytes of a copied tensor back, after the call. */
  readonly writeBack?: (index: number, bytes: Uint8Array) => void;
  /** Says that the call is over, and nothing more is written back. */
  readonly end?: () => void;
}

export type Reply = Packet | Promise<Packet>;

/** An array in Pyodide's heap, and the handle that holds it. */
export interface HeapArray {
  tensor: number;
  address: number;
  dtype: number;
  shape: number[];
}

/** The way to one Python interpreter, on this thread or in a worker. */
export interface Channel {
  /** Every reply is a promise. */
  readonly remote?: true;
  /** Where the runtime's files are. */
  readonly files: Manifest<RuntimeFile>;
  /** The packet's buffers are read before this returns. */
  call(request: Packet): Reply;
  /** A quicker `call`, for arguments that are all handles on tensors. */
  callOnTensors?(target: number, name: string, handles: number[]): Reply | HeapArray;
  /** Fetches and unpacks Python code that a start does not need. */
  install(bundle: Bundle): Promise<void>;
  /** Drops a handle. Never throws. */
  release(handle: number): void;
  /** Pyodide's heap, where it is on this thread. */
  heap?(): Uint8Array;
}

/** The way back, from Python to the caller's functions. */
export interface CallbackTarget {
  /** Calls `respond` once, now or later; `respond` reads the buffers before it returns. */
  invoke(callback: number, request: Packet, respond: (reply: Packet) => void): void;
  forget(callback: number): void;
}
