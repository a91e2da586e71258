// Stands in for the `ws` package, which Pyodide imports in Node, so that dist/ needs no other.
export default class {
  constructor() {
    throw new Error("Python's sockets are not available; load({ pyodide }) takes your own Pyodide");
  }
}
