// Runs pytest in stock Pyodide on the packages in a folder, and writes each test's outcome there.
// Usage: node in_pyodide.mjs FOLDER ours|published PYTEST_ARGUMENT...
import { readFileSync } from "node:fs";
import { loadPyodide } from "pyodide";

const [root, ...argv] = process.argv.slice(2);
const pyodide = await loadPyodide();
pyodide.FS.mkdir("/suite");
pyodide.FS.mount(pyodide.FS.filesystems.NODEFS, { root }, "/suite");
pyodide.runPython(readFileSync(new URL("record.py", import.meta.url), "utf8"));
pyodide.globals.get("main")(...argv);
