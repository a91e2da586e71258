// What `mstensor build` settles about a module. py_src/mstensor/bundling/builder.py writes it.
import { buildId } from "mstensor:worker-file";
import type { Asset, Manifest, RuntimeFile } from "../assets/locate.js";
import type { Pack } from "../assets/packs.js";

/** Paths are those of the page's file system. */
export interface Description {
  /** The one that Python imports. */
  name: string;
  /** For `sys.path`. */
  folders: string[];
  workingFolder: string;
  /** The user's own, by name. */
  modules: Record<string, [path: string, hash: string]>;
  data: string[];
  /** The version of each dependency. */
  packages: Record<string, string>;
  /** Of the packs that a bare start does not wait for, those that this code reads. */
  packs: Pack[];
  /** The packages, the data and the code, for js/python/installed.ts. */
  images: Asset[];
  /** Without the optional files that the code does not need. */
  runtime: Manifest<RuntimeFile>;
  buildId: string;
}

/**
 * Throws unless it can run beside `others` in one Python. While files are being edited, two
 * modules may for a moment have two versions of one.
 */
export function checkFit(own: Description, others: Description[], isEdited: boolean): void {
  if (own.buildId !== buildId) {
    throw new Error(`${own.name} was built by another version of mstensor; build it again`);
  }
  for (const other of others) {
    const both = `${other.name} and ${own.name} share a worker, but`;
    for (const [name, version] of Object.entries(own.packages)) {
      const theirs = Object.hasOwn(other.packages, name) ? other.packages[name] : version;
      if (theirs === version) continue;
      throw new Error(
        `${both} need ${name} ${theirs} and ${version}; list the dependencies of both in one pyproject.toml`,
      );
    }
    for (const [name, [path, hash]] of Object.entries(own.modules)) {
      const theirs = Object.hasOwn(other.modules, name) && other.modules[name];
      if (!theirs || (theirs[0] === path && (isEdited || theirs[1] === hash))) continue;
      throw new Error(
        `${both} each has its own module ${name}; rename one, or if they are one file, build both again`,
      );
    }
  }
}
