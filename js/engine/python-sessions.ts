// The JavaScript side of py_src/mstensor/bridge/onnxruntime/. Descriptions cross as JSON, and
// bytes go straight from one heap to the other.
import { type OrtModule, Scope } from "./ort-private/module.js";
import {
  type OnnxTensor,
  type SessionOptions,
  SyncSession,
  type Wanted,
} from "./ort-private/session.js";

type Span = [address: number, size: number];

interface Opening {
  onnx: Span;
  files: [name: string, bytes: Span][];
  options: SessionOptions;
}

interface Request {
  inputs: [type: number, shape: number[], sizeOrStrings: number | string[]][];
  wanted: Wanted[];
  names?: string[];
  /** The last reply to this request. Python has made room for such outputs. */
  expected?: string;
}

// For an interpreter that crashed, and so released nothing.
const collector = new FinalizationRegistry<Map<number, SyncSession>>((sessions) => {
  for (const session of sessions.values()) session.release();
});

/** One interpreter's sessions. A reply is a JSON list, or a JSON object that describes a fault. */
export class PythonSessions {
  readonly #ort: OrtModule;
  readonly #heap: () => Uint8Array;
  readonly #sessions = new Map<number, SyncSession>();
  /** Holds the last run's outputs until Python has made room for them. */
  readonly #scope: Scope;
  #outputs: OnnxTensor[] = [];
  #opened = 0;

  constructor(ort: OrtModule, heap: () => Uint8Array) {
    this.#ort = ort;
    this.#heap = heap;
    this.#scope = new Scope(ort);
    collector.register(this, this.#sessions);
  }

  open(text: string): string {
    const { onnx, files, options }: Opening = JSON.parse(text);
    return this.#reply(() => {
      const model = {
        onnx: this.#view(...onnx),
        files: files.map(([name, span]) => [name, this.#view(...span)] as const),
      };
      const session = new SyncSession(this.#ort, model, options);
      this.#sessions.set(++this.#opened, session);
      return [this.#opened, session.inputs, session.outputs];
    });
  }

  /**
   * Replies with each output's type, shape and any strings; `collect` then gives the bytes. If all
   * is as expected, there is no reply, and the bytes go to the addresses that follow the inputs'.
   */
  run(id: number, text: string, ...addresses: number[]): string | undefined {
    const { inputs, wanted, names, expected }: Request = JSON.parse(text);
    const reply = this.#reply(() => {
      const values = inputs.map(([type, shape, size], index) => {
        const data = Array.isArray(size) ? size : this.#view(addresses[index] as number, size);
        return { type, shape, data };
      });
      const session = this.#sessions.get(id) as SyncSession;
      this.#outputs = session.run(this.#scope, values, wanted, names);
      return this.#outputs.map(({ type, shape, data }) => [
        type,
        shape,
        Array.isArray(data) && data,
      ]);
    });
    return reply === expected ? void this.collect(...addresses.slice(inputs.length)) : reply;
  }

  collect(...addresses: number[]): void {
    for (const [index, { data }] of this.#outputs.entries()) {
      if (ArrayBuffer.isView(data)) this.#heap().set(data, addresses[index]);
    }
    this.#scope.close();
  }

  release(id: number): void {
    this.#sessions.get(id)?.release();
    this.#sessions.delete(id);
  }

  close(): void {
    this.#scope.close();
    for (const id of this.#sessions.keys()) this.release(id);
  }

  #view(address: number, size: number): Uint8Array {
    return this.#heap().subarray(address, address + size);
  }

  #reply(work: () => unknown[]): string {
    this.#scope.close();
    try {
      return JSON.stringify(work());
    } catch (error) {
      this.#scope.close();
      const { code = 1, message = `${error}` } = error as { code?: number; message?: string };
      return JSON.stringify({ code, message });
    }
  }
}
