import type { PyodideAPI } from "pyodide";
import { adoptFile } from "../pyodide-private/instance.js";

/** Our own code and its libraries. It comes last on sys.path, so the user's packages win. */
export const PACKAGE_FOLDER = "/opt/mstensor";

/**
 * Puts a bundle's files in the file system, and gives their paths. They are plain files because
 * Python's zipimport is slow, and inflates each module twice.
 *
 * A bundle is a line of JSON that gives each file's size by its path, and then their bytes.
 */
export function mount(fs: PyodideAPI["FS"], bundle: Uint8Array): string[] {
  let offset = bundle.indexOf(0x0a) + 1;
  const index = new TextDecoder().decode(bundle.subarray(0, offset));
  const sizes: Record<string, number> = JSON.parse(index);
  let folder = "";
  for (const [path, size] of Object.entries(sizes)) {
    const parent = path.slice(0, path.lastIndexOf("/"));
    if (parent !== folder) fs.mkdirTree(parent);
    folder = parent;
    adoptFile(fs, path, bundle.subarray(offset, offset + size));
    offset += size;
  }
  return Object.keys(sizes);
}
