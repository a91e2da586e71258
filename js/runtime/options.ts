import type { Progress } from "../assets/parts.js";
import type { Bytes } from "../tensor/bytes.js";

export interface SpawnOptions {
  /** The URL of the folder that holds the files of `dist/`. By default, that of this script. */
  assets?: string | URL;
  /** Wheel URLs or package names, installed with their dependencies. */
  packages?: readonly string[];
  /** The URL of a package index to use in place of PyPI. */
  packageIndex?: string | URL;
  /** Text or bytes by relative path, put in the working directory and on `sys.path`. */
  files?: Readonly<Record<string, string | Bytes>>;
  /** With false, nothing is read from or stored in the browser's cache storage. */
  cache?: boolean;
  onProgress?: (progress: Progress) => void;
  signal?: AbortSignal;
}

export interface LoadOptions extends SpawnOptions {
  /** A Pyodide that the page already has. Its NumPy is kept. */
  pyodide?: object;
  /** With false, the runtime is this caller's own: no other `load` gets it, or can end it. */
  shared?: boolean;
}
