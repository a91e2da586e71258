// Python for the `mstensor` command, under Node.
import { fileURLToPath } from "node:url";
import { load } from "../runtime/load.js";
import type { Runtime } from "../runtime/types.js";

/** The scripts of dist/ all lie in that folder itself. */
export const inDist = (path: string) => fileURLToPath(new URL(path, import.meta.url));

/** Runs `source` as a module that can import the command's own, which no page fetches. */
export async function commandRuntime(source: string) {
  const rt: Runtime = await load({ shared: false });
  const mount = (inside: string, outside: string) => void rt.pyodide.mountNodeFS(inside, outside);

  // Emscripten ignores the umask, and would let everyone write to a new file.
  const { FS } = rt.pyodide;
  const [{ open, mkdir }, allowed] = [FS, ~process.umask()];
  FS.open = (path: string, flags: number, mode = 0o666) => open(path, flags, mode & allowed);
  FS.mkdir = (path: string, mode = 0o777) => mkdir(path, mode & allowed);

  mount("/.command", inDist("cli"));
  const py = await rt.module(`
import sys, mstensor
sys.dont_write_bytecode = True
sys.path.append("/.command/libraries")
mstensor.__path__.append("/.command")
${source}`);
  return { rt, py, mount };
}
