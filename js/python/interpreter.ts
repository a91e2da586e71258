// The JavaScript side of py_src/mstensor/bridge/host.py and endpoint.py.
import { gunzipSync } from "fflate";
import type { PyodideAPI } from "pyodide";
import type { PyCallable, PyProxy } from "pyodide/ffi";
import { assetError, type Bundle, type Manifest, type RuntimeFile } from "../assets/locate.js";
import type { Supply } from "../assets/parts.js";
import { engineForPython } from "../engine/start.js";
import { DisposedError, RuntimeCrashedError } from "../errors.js";
import { heapOf, mendHighAddresses, onFatalError } from "../pyodide-private/instance.js";
import { readNdarray } from "../pyodide-private/ndarray.js";
import type { CallbackTarget, Channel, HeapArray, Packet, Reply } from "../wire/packet.js";
import { mount } from "./bundles.js";

export interface InterpreterOptions {
  supply: Supply;
  readBlocking(url: string): Uint8Array;
  /** Results are copied out rather than held, and handles count from this number. */
  byValueFrom?: number;
  /** The Pyodide is the page's own, and goes on after us. */
  isGuest?: boolean;
  onEnd(reason: Error): void;
}

class Deferred {
  resolve!: (reply: Packet | string) => void;
  reject!: (reason: Error) => void;
  readonly promise = new Promise<Packet | string>((resolve, reject) => {
    this.resolve = resolve;
    this.reject = reject;
  });
}

interface Live {
  pyodide: PyodideAPI;
  bridge: PyProxy;
  call: PyCallable;
  callOnTensors: PyCallable;
  release: PyCallable;
}

const NO_BYTES = new Uint8Array();
const NO_BUFFERS: readonly Uint8Array[] = [];

/** A Python interpreter on this thread. */
export class Interpreter implements Channel {
  #live: Live | undefined;
  #ending: Error | undefined;
  #heap: Uint8Array = NO_BYTES;
  #words: Uint32Array = new Uint32Array();
  /** A worker owns its arguments' buffers, and fresh memory is most of the cost of a copy. */
  #spare: Uint8Array | undefined;
  readonly #pending = new Set<Deferred>();
  readonly #installed = new Set<Bundle>();
  readonly #options: InterpreterOptions;

  constructor(pyodide: PyodideAPI, callbacks: CallbackTarget, options: InterpreterOptions) {
    this.#options = options;
    const { byValueFrom } = options;
    mendHighAddresses(pyodide);
    const endpoint = pyodide.pyimport("mstensor.bridge.endpoint");
    const bridge = endpoint.Bridge(this.#host(callbacks), !!byValueFrom, byValueFrom ?? 1);
    endpoint.destroy();
    const { call, call_on_tensors: callOnTensors, release } = bridge;
    this.#live = { pyodide, bridge, call, callOnTensors, release };
    onFatalError(pyodide, (cause) => {
      const message = `Python crashed (${cause.message}); load() starts a new runtime`;
      this.#end(new RuntimeCrashedError(message, { cause }));
    });
  }

  get files(): Manifest<RuntimeFile> {
    return this.#options.supply.files;
  }

  get pyodide(): PyodideAPI {
    return this.#enter().pyodide;
  }

  heap(): Uint8Array {
    if (this.#heap.length === 0) this.#heap = heapOf(this.pyodide);
    return this.#heap;
  }

  call(request: Packet): Reply {
    return this.#reply(this.#run(this.#enter().call, request.text, this.#port(request)));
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
    if (!this.#installed.has(bundle)) this.#mount(bundle, await this.#options.supply.get(bundle));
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

  #mount(bundle: Bundle, bytes: Uint8Array): void {
    mount(this.pyodide.FS, bytes);
    this.#installed.add(bundle);
  }

  #run(entry: PyCallable, ...args: unknown[]): unknown {
    let reply: unknown;
    try {
      reply = entry(...args);
    } catch (error) {
      throw this.#ending ?? error;
    } finally {
      this.#spare = undefined;
    }
    // A callback may have crashed or disposed of the runtime under this call.
    this.#enter();
    return reply;
  }

  #reply(reply: unknown): Reply {
    if (!(reply instanceof Deferred)) return asPacket(reply as Packet | string);
    return reply.promise.then(asPacket).finally(() => this.#pending.delete(reply));
  }

  #end(reason: Error): void {
    if (this.#ending) return;
    this.#ending = reason;
    this.#live = undefined;
    this.#heap = NO_BYTES;
    this.#words = new Uint32Array();
    for (const deferred of this.#pending) deferred.reject(reason);
    this.#options.onEnd(reason);
  }

  #port({ buffers, writeBack }: Packet): object | undefined {
    if (buffers.length === 0) return undefined;
    return {
      fill: (index: number, address: number, size: number) => {
        const bytes = buffers[index] as Uint8Array;
        if (bytes.length !== size) throw new TypeError("a buffer was detached during the call");
        this.heap().set(bytes, address);
        if (this.#options.byValueFrom) this.#spare = bytes;
      },
      drain: (index: number, address: number, size: number) =>
        writeBack?.(index, this.heap().subarray(address, address + size)),
    };
  }

  #copyOut(bytes: Uint8Array): Uint8Array {
    const spare = this.#spare;
    if (spare?.length !== bytes.length) return new Uint8Array(bytes);
    this.#spare = undefined;
    spare.set(bytes);
    return spare;
  }

  #host(callbacks: CallbackTarget): object {
    return {
      pack: (text: string, spans: string): Packet => ({
        text,
        buffers: (JSON.parse(spans) as [number, number][]).map(([address, size]) =>
          this.#copyOut(this.heap().subarray(address, address + size)),
        ),
      }),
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
      start_engine: () => engineForPython(this.#options.supply.files, () => this.heap()),
      install: (bundle: Bundle) => {
        if (this.#installed.has(bundle)) return;
        const asset = this.#options.supply.files[bundle];
        const gzipped = this.#options.readBlocking(asset.url);
        if (gzipped.length !== asset.size) throw assetError(asset, "it is missing or damaged");
        this.#mount(bundle, gunzipSync(gzipped));
      },
    };
  }
}

function asPacket(reply: Packet | string): Packet {
  return typeof reply === "string" ? { text: reply, buffers: NO_BUFFERS } : reply;
}
