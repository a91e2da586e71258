// The JavaScript side of py_src/mstensor/bridge/onnxruntime/. Descriptions cross as JSON, and
// bytes go straight from one heap to the other.
import { type OrtModule, Scope } from "./ort-private/module.js";
import { type OnnxTensor, SyncSession, type Wanted } from "./ort-private/session.js";

type Span = [address: number, size: number];

interface Request {
  inputs: [name: string, type: number, shape: number[], sizeOrStrings: number | string[]][];
  wanted: Wanted[];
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

  /** Takes the model's and its files' places in Python's heap, and the session's options. */
  open(text: string): string {
    const { onnx, files, options } = JSON.parse(text);
    return this.#reply(() => {
      const views = files.map(([name, span]: [string, Span]) => [name, this.#view(span)]);
      const session = new SyncSession(this.#ort, { onnx: this.#view(onnx), files: views }, options);
      this.#sessions.set(++this.#opened, session);
      return [this.#opened, session.inputs, session.outputs];
    });
  }

  /**
   * Replies with each output's shape and any strings; `collect` then gives the bytes. If all
   * is as expected, there is no reply, and the bytes go to the addresses that follow the inputs'.
   */
  run(id: number, text: string, ...addresses: number[]): string | undefined {
    const { inputs, wanted, expected }: Request = JSON.parse(text);
    const reply = this.#reply(() => {
      const values = inputs.map(([name, type, shape, size], at): [string, OnnxTensor] => {
        const data = Array.isArray(size) ? size : this.#view([addresses[at] as number, size]);
        return [name, { type, shape, data }];
      });
      this.#outputs = (this.#sessions.get(id) as SyncSession).run(this.#scope, values, wanted);
      return this.#outputs.map(({ shape, data }) => [shape, Array.isArray(data) ? data : null]);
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

  #view([address, size]: Span): Uint8Array {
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
