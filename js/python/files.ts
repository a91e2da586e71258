// Puts Python's files in the file system. They are plain files because zipimport is slow.
import { gunzipSync, inflateSync } from "fflate";
import type { PyodideAPI } from "pyodide";
import { downloadBlocking } from "../assets/download.js";
import { splitHeader } from "../assets/header.js";
import type { Bundle } from "../assets/locate.js";
import { gunzip, type Index, PACKS, type Pack, type Sizes, START_PACKS } from "../assets/packs.js";
import type { Supply } from "../assets/parts.js";
import type { BlockingReader } from "../assets/platform.js";
import { createFiles, ioError } from "../pyodide-private/file-system.js";
import { createInflate, type Inflate } from "../pyodide-private/inflate.js";

type FileSystem = PyodideAPI["FS"];

/** Our own code and its libraries. It comes last on sys.path, so the user's packages win. */
export const PACKAGE_FOLDER = "/opt/mstensor";

/** Every file is there from the start. Reading one waits for its pack, if that has not come. */
export class Files {
  readonly supply: Supply;
  readonly #readBlocking: BlockingReader;
  readonly #inflated = new Map<Pack, Uint8Array>();
  readonly #installed = new Set<Bundle>();
  /** Why a read last failed. An error that crosses the file system can only be a number. */
  failure = "";

  constructor(supply: Supply, readBlocking: BlockingReader) {
    this.supply = supply;
    this.#readBlocking = readBlocking;
  }

  mount(fs: FileSystem, { packs }: Index, isWanted?: (path: string) => boolean): void {
    for (const name of PACKS) mountFiles(fs, packs[name], () => this.#bytes(fs, name), isWanted);
  }

  /** Fetches and inflates packs that are about to be read, which is quicker than on demand. */
  async prepare(...names: (typeof START_PACKS)[number][]): Promise<void> {
    const inflate = async (name: Pack) =>
      this.#inflated.set(name, await gunzip(await this.supply.get(name)));
    await Promise.all(names.map(inflate));
  }

  /** Adds Python code that most pages never need. Blocks, unless it has been fetched. */
  install(fs: FileSystem, bundle: Bundle): void {
    if (this.#installed.has(bundle)) return;
    if (!this.supply.files[bundle]) {
      throw new Error(
        "this app was built without the translator of .ms models, which its code did not seem to " +
          "use; add `import mstensor.translate` to it",
      );
    }
    const [sizes, bytes] = splitHeader<Sizes>(gunzipSync(this.#fetched(bundle)));
    mountFiles(fs, sizes, () => bytes);
    this.#installed.add(bundle);
  }

  #fetched(name: Pack | Bundle): Uint8Array {
    const { held, files } = this.supply;
    const bytes = held.get(name) ?? downloadBlocking(files[name], this.#readBlocking);
    held.set(name, bytes);
    return bytes;
  }

  #bytes(fs: FileSystem, name: Pack): Uint8Array {
    try {
      if (!(START_PACKS as readonly Pack[]).includes(name)) return this.#fetched(name);
      const bytes = this.#inflated.get(name) ?? gunzipSync(this.#fetched(name));
      this.#inflated.set(name, bytes);
      return bytes;
    } catch (error) {
      this.failure = (error as Error).message;
      throw ioError(fs);
    }
  }
}

const inflaters = new WeakMap<FileSystem, Inflate | undefined>();

/** Makes all later reads quicker. That needs a Python that has started. */
export function inflateInWasm(pyodide: PyodideAPI): void {
  if (!inflaters.has(pyodide.FS)) inflaters.set(pyodide.FS, createInflate(pyodide));
}

export function mountFiles(
  fs: FileSystem,
  sizes: Sizes,
  pack: () => Uint8Array,
  isWanted: (path: string) => boolean = () => true,
): void {
  const create = createFiles(fs);
  let offset = 0;
  for (const [path, [stored, whole]] of Object.entries(sizes)) {
    const start = offset;
    offset += stored;
    if (!isWanted(path)) continue;
    create(path, whole, () => {
      const bytes = pack().subarray(start, start + stored);
      if (stored === whole) return bytes;
      return (
        inflaters.get(fs)?.(bytes, whole) ?? inflateSync(bytes, { out: new Uint8Array(whole) })
      );
    });
  }
}
