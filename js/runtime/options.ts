import type { Progress } from "../assets/parts.js";
import type { Bytes } from "../tensor/bytes.js";

/** How Python starts, on this thread or in a worker. */
export interface StartOptions {
  /** The URL of the folder that holds the files of `dist/`. By default, that of this script. */
  assets?: string | URL;
  /** Wheel URLs or package names, installed with their dependencies. */
  packages?: readonly string[];
  /** The URL of a package index to use in place of PyPI. */
  packageIndex?: string | URL;
  /** The URL of a folder with your copy of Pyodide's packages, such as SciPy, in place of its CDN. */
  packageBaseUrl?: string | URL;
  /** Text, bytes or a URL to fetch, by relative path. They go in the working directory. */
  files?: Readonly<Record<string, string | Bytes | URL>>;
  /** With false, nothing is read from or stored in the browser's cache storage. */
  cache?: boolean;
  /** Whether NumPy runs on our SIMD kernels. By default it does, unless the Pyodide is your own. */
  kernels?: boolean;
  /** Hears how far the downloads that the start waits for have come. */
  onProgress?: (progress: Progress) => void;
  /** Gets what Python prints, newlines included, in place of the console. */
  onStdout?: (text: string) => void;
  /** Gets Python's warnings and whatever else it writes to stderr, in place of the console. */
  onStderr?: (text: string) => void;
  /** Aborts the start. It has no effect afterwards. */
  signal?: AbortSignal;
}

/** How Python starts in a worker. */
export interface SpawnOptions extends StartOptions {
  /** The number of workers that share the calls; 1 by default. Each has its own module state. */
  workers?: number;
}

/** How Python starts on this thread. */
export interface LoadOptions extends StartOptions {
  /** A Pyodide that the page already has. Its NumPy is kept. */
  pyodide?: object;
  /** With false, the runtime is this caller's own: no other `load` gets it, or can end it. */
  shared?: boolean;
}
