// Writes `npx mstensor`: dist/cli.js, and in dist/cli/ the Python that only it needs.
import { chmod, cp } from "node:fs/promises";
import { build } from "esbuild";

const MODULES = ["cli.py", "declarations", "host_files.py", "npx.py", "report.py"];

await build({ entryPoints: ["js/cli.ts"], outfile: "dist/cli.js", logLevel: "warning" });
await chmod("dist/cli.js", 0o755);
for (const name of MODULES) {
  const filter = (path) => !path.includes("__pycache__");
  await cp(`py_src/mstensor/${name}`, `dist/cli/${name}`, { recursive: true, filter });
}
