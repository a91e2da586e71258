// For `mstensor check`, which runs code on the packages that its app would have.
import { Builder } from "./bundling/builder.js";
import { restoreImage } from "./python/installed.js";
import { sessionOf } from "./runtime/methods.js";
import type { Runtime } from "./runtime/types.js";

/** Installs the locked dependencies of the module at the absolute path `source`. */
export async function installLocked(rt: Runtime, source: string): Promise<Record<string, string>> {
  const builder = await Builder.start((message) => console.error(`mstensor: ${message}`));
  try {
    const packages = builder.packages(source);
    for (const { image } of packages) await restoreImage(rt.pyodide, new Uint8Array(image));
    sessionOf(rt).service("bridge.app.read_path_files");
    return Object.fromEntries(packages.map(({ name, version }) => [name, version]));
  } finally {
    builder.close();
  }
}
