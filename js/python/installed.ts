// Installed packages as one array of bytes, which a later start puts in place without micropip.
import type { PyodideAPI } from "pyodide";
import { joinHeader, splitHeader } from "../assets/header.js";
import type { Sizes } from "../assets/packs.js";
import { loadNativeModule } from "../pyodide-private/instance.js";
import { inflateInWasm, mountFiles } from "./files.js";
import { run } from "./run.js";

const SITE_PACKAGES = "/lib/python3.14/site-packages";
// Where wheels put their shared libraries and their data.
const FOLDERS = ["/usr", "/share", "/etc", SITE_PACKAGES];
const IN_EVERY_START = /site-packages\/(numpy(-[^/]*)?|README\.txt)$/;
const NATIVE = /\.so(\.\d+)*$/;
// Bytecode only saves time, so a large package gets as much as a visitor's core can spare.
const COMPILE_SECONDS = 20;

export interface ImageHeader {
  sizes: Sizes;
  /** Where each package came from, as in Pyodide's `loadedPackages`. */
  sources: Record<string, string>;
}

/** An image holds all packages, so it neither comes from nor goes to a Pyodide that has others. */
export function hasPackages({ FS }: PyodideAPI): boolean {
  return !filesUnder(FS, SITE_PACKAGES).next().done;
}

export function captureImage({ FS, loadedPackages }: PyodideAPI): Uint8Array {
  const paths = FOLDERS.filter((folder) => FS.analyzePath(folder).exists).flatMap((folder) => [
    ...filesUnder(FS, folder),
  ]);
  const contents = paths.map((path) => FS.readFile(path));
  const header: ImageHeader = { sizes: {}, sources: loadedPackages };
  contents.forEach(({ length }, index) => {
    header.sizes[paths[index] as string] = [length, length];
  });
  return joinHeader(header, contents);
}

export async function restoreImage(pyodide: PyodideAPI, image: Uint8Array): Promise<void> {
  inflateInWasm(pyodide);
  const paths = mountImage(pyodide, image);
  // Unlike a worker, a page may not compile a large module at its import.
  const native = "document" in globalThis ? paths.filter((path) => NATIVE.test(path)) : [];
  for (const path of native) await loadNativeModule(pyodide, path);
  run(pyodide, "import importlib; importlib.invalidate_caches()");
}

/** The image with bytecode, which makes imports several times as quick. Runs none of its code. */
export function compileImage(pyodide: PyodideAPI, image: Uint8Array): Uint8Array {
  const isWorthIt = (path: string) => path.endsWith(".py") && !path.includes("/tests/");
  const paths = mountImage(pyodide, image).filter(isWorthIt);
  run(
    pyodide,
    `import py_compile, time, warnings
warnings.simplefilter("ignore")
end = time.monotonic() + ${COMPILE_SECONDS}
for path in paths:
    if time.monotonic() < end:
        py_compile.compile(path, invalidation_mode=py_compile.PycInvalidationMode.CHECKED_HASH, quiet=2)`,
    { paths },
  );
  return captureImage(pyodide);
}

function mountImage(pyodide: PyodideAPI, image: Uint8Array): string[] {
  const [{ sizes, sources }, bytes] = splitHeader<ImageHeader>(image);
  mountFiles(pyodide.FS, sizes, () => bytes);
  Object.assign(pyodide.loadedPackages, sources);
  return Object.keys(sizes);
}

function* filesUnder(fs: PyodideAPI["FS"], folder: string): Generator<string> {
  for (const name of fs.readdir(folder)) {
    const path = `${folder}/${name}`;
    if (name === "." || name === ".." || IN_EVERY_START.test(path)) continue;
    if (fs.isDir(fs.stat(path).mode)) yield* filesUnder(fs, path);
    else yield path;
  }
}
