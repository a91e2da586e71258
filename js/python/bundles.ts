import { parseTar } from "nanotar";
import type { PyodideAPI } from "pyodide";
import { adoptFile } from "../pyodide-private/instance.js";

/** Our own code and its libraries. It comes last on sys.path, so the user's packages win. */
export const PACKAGE_FOLDER = "/opt/mstensor";

/** Unpacks a tar, whose paths start at the root and whose folders come before their files. */
export function unpack(fs: PyodideAPI["FS"], tar: Uint8Array): string[] {
  return parseTar(tar).map(({ name, type, data }) => {
    const path = `/${name}`;
    if (type === "directory") fs.mkdirTree(path);
    else adoptFile(fs, path, data ?? new Uint8Array());
    return path;
  });
}
