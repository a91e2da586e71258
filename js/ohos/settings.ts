import { checkKeys, describe } from "../describe.js";
import type { Bytes } from "../tensor/bytes.js";

export interface Settings {
  /** The URL of the folder that holds the files of `dist/`, as for `load`. */
  assets?: string | URL;
  /** The page's own onnxruntime-web module, to use in place of the one in `dist/`. */
  ort?: object;
  /** Gives `loadModelFromFile` the bytes at a path, in place of the network or the disk. */
  readFile?: (path: string) => Bytes | Promise<Bytes>;
}

/** Replaced, never changed, so that a model keeps those that it was loaded with. */
export let settings: Readonly<Settings> = {};

/** Changes the given settings for later loads. `undefined` restores one's default. */
export function configure(changes: Settings): void {
  checkKeys(changes, ["assets", "ort", "readFile"], "configure");
  const { assets, ort, readFile } = changes;
  if (assets !== undefined && typeof assets !== "string" && !(assets instanceof URL)) {
    throw new TypeError(`assets: expected a URL, got ${describe(assets)}`);
  }
  if (ort !== undefined && !("InferenceSession" in Object(ort))) {
    throw new TypeError(`ort: expected the onnxruntime-web module, got ${describe(ort)}`);
  }
  if (readFile !== undefined && typeof readFile !== "function") {
    throw new TypeError(`readFile: expected a function, got ${describe(readFile)}`);
  }
  settings = { ...settings, ...changes };
}
