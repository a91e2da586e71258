// Starts the runtime for node.py. Each line of input asks for a run, and gets a line in reply.
import { join } from "node:path";
import { createInterface } from "node:readline";
import { pathToFileURL } from "node:url";

const [assets, folder, ...packages] = process.argv.slice(2);
const reply = (fault = "") => console.log(`\n${folder} ${JSON.stringify(fault)}`);

try {
  const { load } = await import(pathToFileURL(join(assets, "index.js")).href);
  const rt = await load({ packages });
  const mount = (inside, outside) => void rt.pyodide.mountNodeFS(inside, outside);
  mount("/.check", folder);
  const py = await rt.module(`
import mstensor
mstensor.__path__.insert(0, "/.check/mstensor")
from mstensor.check.in_runtime import Server`);
  const server = py.Server("/.check", mount, process.platform === "win32");
  for await (const imports of createInterface({ input: process.stdin })) {
    // The runtime fetches the engine when it sees code that imports it.
    if (imports) (await rt.module(imports)).$dispose();
    await server.answer();
    reply();
  }
} catch (error) {
  reply(`${error.name}: ${error.message}`);
}
process.exit();
