// Starts the runtime for node.py. Each line of input asks for a run, and gets a line in reply.
import { join } from "node:path";
import { createInterface } from "node:readline";
import { pathToFileURL } from "node:url";
import { overlay } from "./overlay.mjs";

const { assets, folder, project, pinned, packages } = JSON.parse(process.argv[2]);
const reply = (answer) => console.log(`\n${folder} ${JSON.stringify(answer)}`);
const importAsset = (name) => import(pathToFileURL(join(assets, name)).href);

try {
  if (Number.parseInt(process.versions.node, 10) < 20) throw Error("install Node 20 or later");
  const { load } = await importAsset("index.js");
  const rt = await load();
  const locked = project ? await (await importAsset("build.js")).installLocked(rt, project) : {};
  // Where the desktop's version cannot be had, another is taken, and the report says so.
  for (const each of pinned) await load({ packages: [each] }).catch(() => {});
  await load({ packages });
  const files = overlay(folder, join(folder, "written"));
  const mounts = new Map();
  const mount = (inside, outside) => {
    if (mounts.has(inside)) rt.pyodide.FS.unmount(inside);
    rt.pyodide.mountNodeFS(inside, outside);
    mounts.set(inside, outside);
  };
  mount("/.check", folder);
  const py = await rt.module(`
import mstensor
mstensor.__path__.insert(0, "/.check/mstensor")
from mstensor.check.in_runtime import Server`);
  const server = py.Server("/.check", mount, process.platform === "win32");
  for await (const line of createInterface({ input: process.stdin })) {
    const { imports, copied } = JSON.parse(line);
    files.copied = new Set(copied);
    // Emscripten would remember files that an earlier run made.
    for (const [inside, outside] of mounts) mount(inside, outside);
    // The runtime fetches the engine when it sees code that imports it.
    if (imports) (await rt.module(imports)).$dispose();
    await server.answer(() => files.written.clear());
    reply({ written: [...files.written], locked });
  }
} catch (error) {
  reply({ fault: `${error.name}: ${error.message}` });
}
process.exit();
