#!/usr/bin/env node
// `npx mstensor`: the Python package's command, on our own runtime, and `build`.
import { runBuild } from "./bundling/command.js";
import { commandRuntime } from "./bundling/command-runtime.js";

async function runPython(args: string[]): Promise<number> {
  const { rt, py, mount } = await commandRuntime("from mstensor.npx import run");
  const writeTo = (stream: NodeJS.WriteStream) => ({
    write(bytes: Uint8Array) {
      stream.write(bytes.slice());
      return bytes.length;
    },
  });
  rt.pyodide.setStdout(writeTo(process.stdout));
  rt.pyodide.setStderr(writeTo(process.stderr));
  // The command imports it too late for the runtime to see that it needs the engine.
  if (args[0] === "compare") await rt.import("onnxruntime");
  return py.run(args, process.cwd(), mount, process.platform === "win32");
}

// The reader has had enough, as `head` does.
process.stdout.on("error", () => process.exit(1));
const args = process.argv.slice(2);
process.exitCode = await (args[0] === "build" ? runBuild(args.slice(1)) : runPython(args));
