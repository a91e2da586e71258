import { checkKeys, classOf, describe } from "../describe.js";
import type { HostOptions } from "../models/types.js";
import type { Bytes } from "../tensor/bytes.js";

/** What `configure` takes. */
export interface Settings extends HostOptions {
  /** Gives `loadModelFromFile` the bytes at a path, in place of the network or the disk. */
  readFile?: (path: string) => Bytes | Promise<Bytes>;
  /** With true, there is one NNRT device, and `target: ["nnrt"]` runs as `["cpu"]` does. */
  nnrt?: boolean;
}

type Check = [expected: string, suits: (value: unknown) => boolean];

const FLAG: Check = ["true or false", (value) => typeof value === "boolean"];
const CHECKS: Record<keyof Settings, Check> = {
  assets: ["a URL", (value) => typeof value === "string" || classOf(value) === "URL"],
  cache: FLAG,
  pyodide: ["what loadPyodide resolves to", (value) => "runPython" in Object(value)],
  worker: FLAG,
  ort: ["the onnxruntime-web module", (value) => "InferenceSession" in Object(value)],
  executionProviders: ['a list such as ["webgpu"]', (value) => Array.isArray(value) && !!value[0]],
  readFile: ["a function", (value) => typeof value === "function"],
  nnrt: FLAG,
};

/** Replaced, never changed, so that a model keeps those that it was loaded with. */
export let settings: Readonly<Settings> = {};

/** Changes the given settings for later loads. `undefined` restores one's default. */
export function configure(changes: Settings): void {
  checkKeys(changes, Object.keys(CHECKS), "configure");
  for (const [name, value] of Object.entries(changes)) {
    const [expected, suits] = CHECKS[name as keyof Settings];
    if (value !== undefined && !suits(value)) {
      throw new TypeError(`${name}: expected ${expected}, got ${describe(value)}`);
    }
  }
  const next = { ...settings, ...changes };
  // Without `ort`, its providers go too.
  if ("ort" in changes && !changes.ort) next.executionProviders = changes.executionProviders;
  if (next.executionProviders && !next.ort) {
    throw new TypeError(
      "executionProviders: expected `ort` too, as the package's own has only a CPU",
    );
  }
  if (next.worker && (next.ort || next.pyodide)) {
    throw new TypeError(
      "worker: the page's own `ort` or `pyodide` cannot move to a worker; " +
        "import mstensor/ohos in a worker of your own instead",
    );
  }
  if (changes.worker && typeof Worker === "undefined") {
    throw new TypeError(
      "worker: needs a browser's Worker; in Node, load models in a worker thread",
    );
  }
  settings = next;
}
