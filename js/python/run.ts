import type { PyodideAPI } from "pyodide";

/** Runs in a namespace of its own, with these `names`, and leaves the page's globals alone. */
export function run(pyodide: PyodideAPI, code: string, names: object = {}): unknown {
  const globals = pyodide.toPy(names);
  try {
    return pyodide.runPython(code, { globals });
  } finally {
    globals.destroy();
  }
}
