import type { Bundle, Manifest, RuntimeFile } from "../assets/locate.js";

/** A message to or from Python: JSON, and the buffers and files that its nodes name by index. */
export interface Packet {
  readonly text: string;
  readonly buffers: readonly Uint8Array[];
  /** A Blob for a worker, which can read it as Python does; else its bytes. */
  readonly files?: readonly (Blob | Uint8Array)[];
  /** For each buffer that is a tensor's, the number of its loan. */
  readonly loans?: Readonly<Record<number, number>>;
}

export type Reply = Packet | Promise<Packet>;

/** An array in Pyodide's heap, and the handle that holds it. */
export interface HeapArray {
  tensor: number;
  address: number;
  dtype: number;
  shape: number[];
}

/** One interpreter, on this thread or in a worker. */
export interface Executor {
  readonly remote?: true;
  /** A call made now would have to wait. One that awaits something leaves its interpreter free. */
  readonly isBusy?: boolean;
  /** A worker takes the packet's buffers for good. Otherwise they are read before this returns. */
  call(request: Packet, signal?: AbortSignal): Reply;
  /** Says that no call on its way has this loan, to which Python has written. */
  settleLoan?(loan: number): void;
}

/** The way to a runtime's Python. */
export interface Channel {
  /** Every reply is a promise. */
  readonly remote?: true;
  /** Where the runtime's files are. */
  readonly files: Manifest<RuntimeFile>;
  /** The interpreters that hold all of these handles. Throws if there is none. */
  executorsFor(handles: readonly number[]): readonly Executor[];
  /** A quicker `call`, for arguments that are all handles on tensors. */
  callOnTensors?(target: number, name: string, handles: number[]): Reply | HeapArray;
  /** Fetches and unpacks Python code that a start does not need. */
  install(bundle: Bundle): Promise<void>;
  /** Drops a handle. Never throws. */
  release(handle: number): void;
  /** Pyodide's heap, where it is on this thread. */
  heap?(): Uint8Array;
}

/** Whom an interpreter tells what becomes of the tensors that were copied in. */
export interface Lender {
  /** Takes the copy's bytes, and tells whether they have changed. `isLast` if its calls are over. */
  writeBack(loan: number, copy: Uint8Array, isLast: boolean): boolean;
  /** Python holds on to the copy after its calls. */
  keep(loan: number, copy: Uint8Array): void;
  /** A copy that was kept can change no more. */
  end(loan: number): void;
  /** The bytes that Python gets for a buffer. `loan` is 0 for one that is no tensor's. */
  incoming?(buffer: Uint8Array, loan: number): Uint8Array;
  /** A copy of bytes that leave the heap. */
  outgoing?(bytes: Uint8Array): Uint8Array;
}

/** The way back, from Python to the caller's functions and tensors. */
export interface CallbackTarget {
  readonly loans: Lender;
  /** Calls `respond` once, now or later. It treats the packet as `Executor.call` does. */
  invoke(callback: number, request: Packet, respond: (reply: Packet) => void): void;
  forget(callback: number): void;
}
