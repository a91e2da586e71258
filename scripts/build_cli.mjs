// Writes dist/cli/: the Python that only `npx mstensor` needs.
import { chmod, cp } from "node:fs/promises";

const MODULES = ["bundling", "cli.py", "declarations", "host_files.py", "npx.py", "report.py"];
const options = { recursive: true, filter: (path) => !/__pycache__|\.installed$/.test(path) };

await chmod("dist/cli.js", 0o755);
for (const name of MODULES) await cp(`py_src/mstensor/${name}`, `dist/cli/${name}`, options);
await cp("build/cli-libraries", "dist/cli/libraries", options);
