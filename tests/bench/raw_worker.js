// The peer of the worker row: what a Pyodide user writes by hand.
import { loadPyodide } from "/node_modules/pyodide/pyodide.mjs";

self.onmessage = async ({ data: { wheel, source } }) => {
  const pyodide = await loadPyodide();
  await pyodide.loadPackage(new URL(wheel, location).href);
  const addOne = pyodide.runPython(source);
  self.onmessage = ({ data }) => {
    const proxy = addOne(data);
    const result = proxy.toJs();
    proxy.destroy();
    postMessage(result, [result.buffer]);
  };
  postMessage("ready");
};
