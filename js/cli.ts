#!/usr/bin/env node
// `npx mstensor`: the Python package's command, on our own runtime.
import { fileURLToPath } from "node:url";
import { load } from "./index.js";

const rt = await load();
const mount = (inside: string, outside: string) => void rt.pyodide.mountNodeFS(inside, outside);
const writeTo = (stream: NodeJS.WriteStream) => ({
  write(bytes: Uint8Array) {
    stream.write(bytes.slice());
    return bytes.length;
  },
});
rt.pyodide.setStdout(writeTo(process.stdout));
rt.pyodide.setStderr(writeTo(process.stderr));
// The reader has had enough, as `head` does.
process.stdout.on("error", () => process.exit(1));

// Emscripten ignores the umask, and would let everyone write to a new file.
const { FS } = rt.pyodide;
const open = FS.open;
FS.open = (path: string, flags: number, mode = 0o666) => open(path, flags, mode & ~process.umask());

// The command's own modules are no part of what a page fetches.
mount("/.command", fileURLToPath(new URL("./cli", import.meta.url)));
const py = await rt.module(`
import sys, mstensor
sys.dont_write_bytecode = True
mstensor.__path__.append("/.command")
from mstensor.npx import run`);
// The command imports it too late for the runtime to see that it needs the engine.
if (process.argv[2] === "compare") await rt.import("onnxruntime");
const isWindows = process.platform === "win32";
process.exitCode = py.run(process.argv.slice(2), process.cwd(), mount, isWindows);
