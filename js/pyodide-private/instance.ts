import type { PyodideAPI } from "pyodide";
import type { Internals } from "./types.js";

/** The view on the whole heap. Growth detaches it; ask again then. */
export function heapOf(pyodide: PyodideAPI): Uint8Array {
  return (pyodide as unknown as Internals)._module.HEAPU8;
}

/** Adds a listener for the fatal error, which may strike outside any call of ours. */
export function onFatalError(pyodide: PyodideAPI, listener: (error: Error) => void): void {
  const api = (pyodide as unknown as Internals)._api;
  const earlier = api.on_fatal;
  api.on_fatal = (error) => {
    listener(error);
    earlier?.(error);
  };
}

/** Writes a file that keeps `data` itself rather than a copy. */
export function adoptFile(fs: PyodideAPI["FS"], path: string, data: Uint8Array): void {
  (fs.writeFile as (path: string, data: Uint8Array, options: object) => void)(path, data, {
    canOwn: true,
  });
}
