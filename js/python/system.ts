// What JavaScript does for Python's standard library, in py_src/mstensor/bridge/stdlib/.
import type { PyodideAPI } from "pyodide";
import type { PyBuffer } from "pyodide/ffi";
import { IN_NODE } from "../assets/platform.js";
import { shareNextMap } from "../pyodide-private/file-maps.js";
import { request } from "./requests.js";

export function systemFor(pyodide: PyodideAPI) {
  return {
    inBrowser: !IN_NODE,
    request: (text: string, body?: PyBuffer) => request(text, body?.toJs()),
    shareNextMap: (fd: number, isWritable: boolean) => shareNextMap(pyodide, fd, isWritable),
  };
}
