// The C functions under onnxruntime-web, which return at once where its own API gives promises.
// They are no public interface. Its lib/wasm/wasm-types.ts names their arguments.
import { DISPOSE } from "../../disposal.js";

type Pointer = number;
/** Gives an address, which is 0 for a fault, or else a status, which is 0 for success. */
type CFunction = (...args: (number | boolean)[]) => number;
type CName =
  | `${"Create" | "Release"}${"Session" | "SessionOptions" | "Tensor"}`
  | `Get${"InputOutputCount" | "InputOutputMetadata" | "LastError" | "TensorData"}`
  | `Add${"FreeDimensionOverride" | "SessionConfigEntry"}`
  | ("Init" | "Run" | "Free");

export interface OrtModule extends Record<`_Ort${CName}`, CFunction> {
  readonly HEAPU8: Uint8Array;
  _malloc(size: number): Pointer;
  _free(address: Pointer): void;
  getValue(address: Pointer, type: "*"): number;
  setValue(address: Pointer, value: number, type: "*"): void;
  UTF8ToString(address: Pointer): string;
  mountExternalData(name: string, bytes: Uint8Array): void;
  unmountExternalData(): void;
}

/** Faults come back as exceptions, which the engine would print too. */
export const LOG_ONLY_FATAL = 4;

const ENCODER = new TextEncoder();
const DECODER = new TextDecoder("utf-8", { ignoreBOM: true });

/** One piece of work in the engine's memory. Closing it frees all that the work took. */
export class Scope {
  readonly #ort: OrtModule;
  readonly #cleanUps: (() => unknown)[] = [];
  readonly [DISPOSE] = this.close;

  constructor(ort: OrtModule) {
    this.#ort = ort;
  }

  defer(cleanUp: () => unknown): void {
    this.#cleanUps.push(cleanUp);
  }

  close(): void {
    while (this.#cleanUps.length) this.#cleanUps.pop()?.();
  }

  /** Throws the engine's last error, with its status as `code`, unless the call succeeded. */
  check(succeeded: unknown): void {
    if (succeeded) return;
    const reply = this.putWords([0, 0]);
    this.#ort._OrtGetLastError(reply, reply + 4);
    const [code, message] = this.words(reply, 2) as [number, Pointer];
    throw Object.assign(new Error(this.#ort.UTF8ToString(message)), { code });
  }

  putBytes(bytes: Uint8Array): Pointer {
    const address = this.#allocate(bytes.length);
    this.#heap().set(bytes, address);
    return address;
  }

  putText(text: string): Pointer {
    return this.putBytes(ENCODER.encode(`${text}\0`));
  }

  putWords(words: readonly number[]): Pointer {
    const address = this.#allocate(4 * words.length);
    for (const [index, word] of words.entries()) this.#ort.setValue(address + 4 * index, word, "*");
    return address;
  }

  words(address: Pointer, count: number): number[] {
    const words: number[] = [];
    while (words.length < count) words.push(this.#ort.getValue(address + 4 * words.length, "*"));
    return words;
  }

  /** Strings that lie one after another, by the list of their addresses. The last ends at a NUL. */
  texts(address: Pointer, count: number): string[] {
    const heap = this.#heap();
    return this.words(address, count).map((start, index, starts) =>
      DECODER.decode(heap.slice(start, starts[index + 1] ?? heap.indexOf(0, start))),
    );
  }

  /** A view, valid until the scope closes. */
  bytes(address: Pointer, size: number): Uint8Array {
    return this.#heap().subarray(address, address + size);
  }

  #heap(): Uint8Array {
    // Another thread may have grown the memory, which only an access like this one notices.
    this.#ort.getValue(0, "*");
    return this.#ort.HEAPU8;
  }

  #allocate(size: number): Pointer {
    const address = this.#ort._malloc(size || 1);
    if (!address) throw new Error(`the engine has no memory left for ${size} bytes`);
    this.defer(() => this.#ort._free(address));
    return address;
  }
}
