import { inflateSync } from "fflate";
import type { PyodideAPI } from "pyodide";
import { createFile } from "../pyodide-private/instance.js";

/** Our own code and its libraries. It comes last on sys.path, so the user's packages win. */
export const PACKAGE_FOLDER = "/opt/mstensor";

/**
 * Puts a bundle's files in the file system, and gives their paths. They are plain files because
 * Python's zipimport is slow, and inflates each module twice.
 *
 * A bundle is a line of JSON that gives each file's sizes by its path, and then their bytes.
 * A file that no start needs is deflated once more, so that inflating it can wait for its use.
 */
export function mount(fs: PyodideAPI["FS"], bundle: Uint8Array): string[] {
  let offset = bundle.indexOf(0x0a) + 1;
  const index = new TextDecoder().decode(bundle.subarray(0, offset));
  const sizes: Record<string, [stored: number, whole: number]> = JSON.parse(index);
  let folder = "";
  for (const [path, [stored, whole]] of Object.entries(sizes)) {
    const parent = path.slice(0, path.lastIndexOf("/"));
    if (parent !== folder) fs.mkdirTree(parent);
    folder = parent;
    const bytes = bundle.subarray(offset, offset + stored);
    const read = () =>
      stored < whole ? inflateSync(bytes, { out: new Uint8Array(whole) }) : bytes;
    createFile(fs, path, whole, read);
    offset += stored;
  }
  return Object.keys(sizes);
}
