import createModule from "onnxruntime-web/ort-wasm-simd-threaded.mjs";
import type { OnnxModel } from "../types.js";
import { LOG_ONLY_FATAL, type OrtModule, Scope } from "./module.js";

const OPTIMISE_ALL = 99;
const ON_CPU = 1;
const THREAD_PATIENCE_MS = 10_000;

export interface SessionOptions {
  optimisation?: number;
  /** The lengths of named dynamic axes. */
  axes?: Record<string, number>;
  config?: Record<string, string>;
}

interface OnnxPort {
  readonly name: string;
  /** ONNX's number for the element type; 0 for a sequence or a map. */
  readonly type: number;
  /** A dynamic axis is its name, or null. */
  readonly shape: readonly (number | string | null)[];
}

export interface OnnxTensor {
  readonly type: number;
  readonly shape: readonly number[];
  readonly data: Uint8Array | readonly string[];
}

/** An output's name, and the size of its elements. */
export type Wanted = readonly [name: string, itemSize: number | "strings"];

/** An instance of the engine, with a memory of its own, and with threads if they can be had. */
export async function instantiate(binary: WebAssembly.Module, threads: number): Promise<OrtModule> {
  // Each thread is a worker on this script, which must be a file of the page's origin for that.
  if (threads > 1 && import.meta.url.startsWith(`${globalThis.origin}/`)) {
    // The engine would wait for ever for a worker that the page's policy forbids.
    const late = new Promise<undefined>((resolve) => setTimeout(resolve, THREAD_PATIENCE_MS));
    const ort = await Promise.race([start(binary, threads), late]);
    if (ort) return ort;
  }
  return start(binary, 1);
}

async function start(binary: WebAssembly.Module, threads: number): Promise<OrtModule> {
  const ort = await new Promise<OrtModule>((resolve, reject) => {
    createModule({
      numThreads: threads,
      instantiateWasm(imports, done) {
        WebAssembly.instantiate(binary, imports).then((made) => done(made, binary), reject);
      },
    }).then(resolve, reject);
  });
  new Scope(ort).check(!ort._OrtInit(threads, LOG_ONLY_FATAL));
  return ort;
}

/** A model that is ready to run, synchronously. */
export class SyncSession {
  readonly inputs: readonly OnnxPort[];
  readonly outputs: readonly OnnxPort[];
  readonly #ort: OrtModule;
  readonly #life: Scope;
  readonly #handle: number;
  /** The address of each input's and output's name. */
  readonly #names = new Map<string, number>();

  constructor(ort: OrtModule, model: OnnxModel, options: SessionOptions = {}) {
    this.#ort = ort;
    this.#life = new Scope(ort);
    using scope = new Scope(ort);
    try {
      this.#handle = this.#create(scope, model, options);
      const counts = scope.putWords([0, 0]);
      scope.check(!ort._OrtGetInputOutputCount(this.#handle, counts, counts + 4));
      const [inputs, outputs] = scope.words(counts, 2) as [number, number];
      const ports = Array.from({ length: inputs + outputs }, (_, at) => this.#port(scope, at));
      this.inputs = ports.slice(0, inputs);
      this.outputs = ports.slice(inputs);
    } catch (error) {
      this.release();
      throw error;
    }
  }

  /** The outputs are views, valid until `scope` closes. */
  run(scope: Scope, inputs: [name: string, OnnxTensor][], wanted: Wanted[]): OnnxTensor[] {
    const names = (ports: readonly (readonly [string, unknown])[]) =>
      scope.putWords(ports.map(([name]) => this.#names.get(name) ?? scope.putText(name)));
    const given = scope.putWords(inputs.map(([, tensor]) => this.#write(scope, tensor)));
    const results = scope.putWords(wanted.map(() => 0));
    const args = [names(inputs), given, inputs.length, names(wanted), wanted.length, results, 0];
    const status = this.#ort._OrtRun(this.#handle, ...args);
    const tensors = scope.words(results, wanted.length);
    for (const tensor of tensors) scope.defer(() => this.#ort._OrtReleaseTensor(tensor));
    scope.check(!status);
    return wanted.map(([, itemSize], at) => this.#read(scope, tensors[at] as number, itemSize));
  }

  release(): void {
    this.#life.close();
  }

  #create(scope: Scope, { onnx, files }: OnnxModel, settings: SessionOptions): number {
    const ort = this.#ort;
    const { optimisation = OPTIMISE_ALL, axes = {}, config = {} } = settings;
    // biome-ignore format: no arena, memory pattern or profiling, as onnxruntime-web has it
    const options =
      ort._OrtCreateSessionOptions(optimisation, false, false, 0, false, 0, 0, LOG_ONLY_FATAL, 0, 0);
    scope.check(options);
    scope.defer(() => ort._OrtReleaseSessionOptions(options));
    for (const [name, length] of Object.entries(axes)) {
      scope.check(!ort._OrtAddFreeDimensionOverride(options, scope.putText(name), length));
    }
    for (const [key, text] of Object.entries(config)) {
      scope.check(!ort._OrtAddSessionConfigEntry(options, scope.putText(key), scope.putText(text)));
    }
    for (const [name, bytes] of files) ort.mountExternalData(name, bytes);
    scope.defer(() => ort.unmountExternalData());
    const handle = ort._OrtCreateSession(scope.putBytes(onnx), onnx.length, options);
    scope.check(handle);
    this.#life.defer(() => ort._OrtReleaseSession(handle));
    return handle;
  }

  #port(scope: Scope, index: number): OnnxPort {
    const ort = this.#ort;
    const reply = scope.putWords([0, 0]);
    scope.check(!ort._OrtGetInputOutputMetadata(this.#handle, index, reply, reply + 4));
    const [name, metadata] = scope.words(reply, 2) as [number, number];
    this.#names.set(ort.UTF8ToString(name), name);
    this.#life.defer(() => ort._OrtFree(name));
    scope.defer(() => ort._OrtFree(metadata));
    // The type and the rank, then a name for each axis, then a length for each.
    const [type, rank] = scope.words(metadata, 2) as [number, number];
    const axes = type ? scope.words(metadata + 8, 2 * rank) : [];
    const shape = axes.splice(rank).map((length, axis) => {
      const symbol = ort.UTF8ToString(axes[axis] as number);
      return symbol || (length < 2 ** 31 && !axes[axis] ? length : null);
    });
    return { name: ort.UTF8ToString(name), type, shape };
  }

  #write(scope: Scope, { type, shape, data }: OnnxTensor): number {
    const [address, size] = ArrayBuffer.isView(data)
      ? [scope.putBytes(data), data.length]
      : [scope.putWords(data.map((text) => scope.putText(text))), 4 * data.length];
    const axes = scope.putWords(shape);
    const tensor = this.#ort._OrtCreateTensor(type, address, size, axes, shape.length, ON_CPU);
    scope.check(tensor);
    scope.defer(() => this.#ort._OrtReleaseTensor(tensor));
    return tensor;
  }

  #read(scope: Scope, tensor: number, itemSize: Wanted[1]): OnnxTensor {
    const reply = scope.putWords([0, 0, 0, 0]);
    scope.check(!this.#ort._OrtGetTensorData(tensor, reply, reply + 4, reply + 8, reply + 12));
    const [type, address, axes, rank] = scope.words(reply, 4) as [number, number, number, number];
    const shape = scope.words(axes, rank);
    this.#ort._OrtFree(axes);
    const count = shape.reduce((product, length) => product * length, 1);
    const isText = itemSize === "strings";
    // The engine has made a copy of strings for us.
    if (isText) scope.defer(() => this.#ort._OrtFree(address));
    const data = isText ? scope.texts(address, count) : scope.bytes(address, count * itemSize);
    return { type, shape, data };
  }
}
