// The JavaScript side of py_src/mstensor/bridge/host.py and endpoint.py.
import type { PyodideAPI } from "pyodide";
import type { PyCallable, PyProxy } from "pyodide/ffi";
import type { Bundle, Manifest, RuntimeFile } from "../assets/locate.js";
import { engineForPython } from "../engine/start.js";
import { DisposedError, RuntimeCrashedError } from "../errors.js";
import { createBlobFile } from "../pyodide-private/blob-file.js";
import {
  heapOf,
  mendHighAddresses,
  onFatalError,
  releaseFromPage,
} from "../pyodide-private/instance.js";
import { readNdarray } from "../pyodide-private/ndarray.js";
import { callSuspendable } from "../pyodide-private/suspendable.js";
import type {
  CallbackTarget,
  Channel,
  Executor,
  HeapArray,
  Lender,
  Packet,
  Reply,
} from "../wire/packet.js";
import type { Files } from "./files.js";
import { captureImage, hasPackages, restoreImage } from "./installed.js";
import { type Listener, redirect, type Stream } from "./output.js";

export interface InterpreterOptions {
  files: Files;
  /** Results are copied out rather than held, and handles count from this number. */
  byValueFrom?: number;
  /** The Pyodide is the page's own, and goes on after us. */
  isGuest?: boolean;
  /** Whether a running call has been aborted on another thread, unknown to its signal. */
  poll?(signal: AbortSignal): boolean;
  onEnd(reason: Error): void;
}

class Deferred {
  /** Python sets this, to have its `start` called. */
  unstarted = false;
  resolve!: (reply: Packet | string) => void;
  reject!: (reason: Error) => void;
  readonly promise = new Promise<Packet | string>((resolve, reject) => {
    this.resolve = resolve;
    this.reject = reject;
  });
}

interface Live {
  pyodide: PyodideAPI;
  files: Files;
  bridge: PyProxy;
  call: PyCallable;
  callOnTensors: PyCallable;
  release: PyCallable;
  start: PyCallable;
}

const NO_BYTES = new Uint8Array();
const NO_BUFFERS: readonly Uint8Array[] = [];

/** A Python interpreter on this thread. */
export class Interpreter implements Channel, Executor {
  #live: Live | undefined;
  #ending: Error | undefined;
  #heap: Uint8Array = NO_BYTES;
  #words: Uint32Array = new Uint32Array();
  #nextTicket = 1;
  /** The signals of the running calls, by the number that Python knows each by. */
  readonly #signals = new Map<number, AbortSignal>();
  readonly #executors = [this];
  readonly #lender: Lender;
  readonly #pending = new Set<Deferred>();
  readonly #listeners = new Map<Stream, Set<Listener>>();
  readonly #options: Omit<InterpreterOptions, "files">;
  readonly files: Manifest<RuntimeFile>;

  constructor(pyodide: PyodideAPI, callbacks: CallbackTarget, options: InterpreterOptions) {
    const { files, ...rest } = options;
    this.#options = rest;
    this.#lender = callbacks.loans;
    this.files = files.supply.files;
    const { byValueFrom } = options;
    mendHighAddresses(pyodide);
    const endpoint = pyodide.pyimport("mstensor.bridge.endpoint");
    const bridge = endpoint.Bridge(this.#host(callbacks), !!byValueFrom, byValueFrom ?? 1);
    endpoint.destroy();
    const { call, call_on_tensors: callOnTensors, release, start } = bridge;
    this.#live = { pyodide, files, bridge, call, callOnTensors, release, start };
    onFatalError(pyodide, (cause) => {
      const message = `Python crashed (${cause.message}); load() starts a new runtime`;
      this.#end(new RuntimeCrashedError(message, { cause }));
    });
  }

  get pyodide(): PyodideAPI {
    return this.#enter().pyodide;
  }

  heap(): Uint8Array {
    if (this.#heap.length === 0) this.#heap = heapOf(this.pyodide);
    return this.#heap;
  }

  executorsFor(): readonly Executor[] {
    return this.#executors;
  }

  call(request: Packet, signal?: AbortSignal): Reply {
    const { call } = this.#enter();
    if (!signal) return this.#reply(this.#run(call, request.text, this.#port(request)));
    const ticket = this.#nextTicket++;
    const abort = () => this.#live?.bridge.abort(ticket);
    const end = () => {
      this.#signals.delete(ticket);
      signal.removeEventListener("abort", abort);
    };
    this.#signals.set(ticket, signal);
    signal.addEventListener("abort", abort);
    let reply: Reply | undefined;
    try {
      reply = this.#reply(
        this.#run(call, request.text, this.#port(request), ticket, signal.aborted),
      );
      return reply;
    } finally {
      if (reply instanceof Promise) reply.then(end, end);
      else end();
    }
  }

  callOnTensors(target: number, name: string, handles: number[]): Reply | HeapArray {
    const reply = this.#run(this.#enter().callOnTensors, target, name, ...handles);
    if (typeof reply !== "number") return this.#reply(reply);
    if (this.#words.length === 0) this.#words = new Uint32Array(this.heap().buffer);
    const id = Math.floor(reply / 64);
    const { address, shape } = readNdarray(this.#words, id);
    return { tensor: -id, address, dtype: reply % 64, shape };
  }

  release(handle: number): void {
    try {
      this.#live?.release(handle);
    } catch (error) {
      if (!this.#ending) throw error;
    }
  }

  async install(bundle: Bundle): Promise<void> {
    const { files } = this.#enter();
    files.supply.held.set(
      bundle,
      files.supply.held.get(bundle) ?? (await files.supply.get(bundle)),
    );
    files.install(this.pyodide.FS, bundle);
  }

  /** Tells where files are that a built app lists only once it needs them. */
  addFiles(files: Partial<Manifest<RuntimeFile>>): void {
    Object.assign(this.files, files);
  }

  hasPackages(): boolean {
    return !!this.#options.isGuest || hasPackages(this.pyodide);
  }

  captureImage(): Uint8Array {
    return captureImage(this.pyodide);
  }

  restoreImage(image: Uint8Array): Promise<void> {
    return restoreImage(this.pyodide, image);
  }

  /** Gives `listener` what Python writes to `stream`, which then no longer goes to the console. */
  listen(stream: Stream, listener: Listener): void {
    const listeners = this.#listeners.get(stream) ?? new Set();
    this.#listeners.set(stream, listeners.add(listener));
    redirect(this.pyodide, stream, (text) => {
      for (const each of listeners) each(text);
    });
  }

  dispose(): void {
    const live = this.#live;
    this.#end(new DisposedError("this runtime was disposed; load() starts a new one"));
    live?.bridge.close(!this.#options.isGuest);
    // Later, because a callback that disposes of its runtime still has to return through Python.
    if (live) queueMicrotask(() => live.bridge.destroy());
  }

  #enter(): Live {
    if (this.#live) return this.#live;
    throw this.#ending;
  }

  #run(entry: (...args: unknown[]) => unknown, ...args: unknown[]): unknown {
    let reply: unknown;
    try {
      reply = entry(...args);
    } catch (error) {
      throw this.#ending ?? error;
    }
    // A callback may have crashed or disposed of the runtime under this call.
    this.#enter();
    return reply;
  }

  #reply(reply: unknown): Reply {
    if (!(reply instanceof Deferred)) return asPacket(reply as Packet | string);
    if (reply.unstarted) {
      const { pyodide, start } = this.#enter();
      this.#run(() => callSuspendable(pyodide, start));
    }
    return reply.promise.then(asPacket).finally(() => this.#pending.delete(reply));
  }

  #end(reason: Error): void {
    if (this.#ending) return;
    const { pyodide } = this.#enter();
    if (!this.#options.isGuest) releaseFromPage(pyodide);
    else if (reason instanceof DisposedError) {
      for (const stream of this.#listeners.keys()) redirect(pyodide, stream);
    }
    // Until it is read as text, an error's stack holds its functions, and through them the heap.
    void [reason.stack, (reason.cause as Error | undefined)?.stack];
    this.#ending = reason;
    this.#live = undefined;
    this.#heap = NO_BYTES;
    this.#words = new Uint32Array();
    for (const deferred of this.#pending) deferred.reject(reason);
    this.#pending.clear();
    this.#options.onEnd(reason);
  }

  #port({ buffers, files, loans }: Packet): object | undefined {
    if (buffers.length === 0 && !files) return undefined;
    return {
      fill: (index: number, address: number, size: number) => {
        const sent = buffers[index] as Uint8Array;
        if (sent.length !== size) throw new TypeError("a buffer was detached during the call");
        this.heap().set(this.#lender.incoming?.(sent, loans?.[index] ?? 0) ?? sent, address);
      },
      loan: (index: number) => loans?.[index] ?? 0,
      create_file: (index: number, path: string) =>
        createBlobFile(this.pyodide.FS, path, files?.[index] as Blob | Uint8Array),
    };
  }

  #view(address: number, size: number): Uint8Array {
    return this.heap().subarray(address, address + size);
  }

  /** On the page's own Pyodide, the engine's sessions go on after us. */
  #heapForEngine(): () => Uint8Array {
    return this.#options.isGuest ? heapOf.bind(null, this.pyodide) : () => this.heap();
  }

  #host(callbacks: CallbackTarget): object {
    return {
      pack: (text: string, spans: string): Packet => ({
        text,
        buffers: (JSON.parse(spans) as [number, number][])
          .map((span) => this.#view(...span))
          .map((bytes) => this.#lender.outgoing?.(bytes) ?? new Uint8Array(bytes)),
      }),
      write_back: (loan: number, address: number, size: number, isLast: boolean) =>
        this.#lender.writeBack(loan, this.#view(address, size), isLast),
      keep_loan: (loan: number, address: number, size: number) =>
        this.#lender.keep(loan, this.#view(address, size)),
      end_loan: (loan: number) => this.#lender.end(loan),
      is_aborted: (ticket: number) =>
        !!this.#options.poll?.(this.#signals.get(ticket) as AbortSignal),
      defer: () => {
        this.#enter();
        const deferred = new Deferred();
        // If the call that made it fails, nobody else listens.
        deferred.promise.catch(() => {});
        this.#pending.add(deferred);
        return deferred;
      },
      invoke: (callback: number, invocation: number, request: Packet | string) => {
        this.#enter();
        callbacks.invoke(callback, asPacket(request), (reply) =>
          this.#live?.bridge.settle(invocation, reply.text, this.#port(reply)),
        );
        // Pyodide lets its own fatal error pass, rather than run on in a broken interpreter.
        if (this.#ending) throw this.#ending.cause ?? this.#ending;
      },
      forget: (callback: number) => callbacks.forget(callback),
      start_engine: () => engineForPython(this.files, this.#heapForEngine()),
      install: (bundle: Bundle) => this.#enter().files.install(this.pyodide.FS, bundle),
    };
  }
}

function asPacket(reply: Packet | string): Packet {
  return typeof reply === "string" ? { text: reply, buffers: NO_BUFFERS } : reply;
}
