// Splits Python's files into what a start reads and the rest, in the form of js/assets/packs.ts.
import { createHash } from "node:crypto";
import { readFile, writeFile } from "node:fs/promises";
import { gzipSync, inflateRawSync } from "node:zlib";

const LIBRARIES = ["stdlib", "numpy", "mstensor"];

/** What `make` gave the last time that it had these inputs. */
export async function remembered(name, inputs, make) {
  const hash = createHash("sha256");
  for (const input of inputs) hash.update(input);
  const key = hash.digest();
  const path = `build/python/${name}.remembered`;
  const known = await readFile(path).catch(() => undefined);
  if (known?.subarray(0, key.length).equals(key)) return known.subarray(key.length);
  const made = await make();
  await writeFile(path, Buffer.concat([key, made]));
  return made;
}

/** The files that scripts/bundle_python.py has packed. */
export async function readLibraries() {
  const files = [];
  for (const library of LIBRARIES) {
    const bundle = await readFile(`build/python/${library}`);
    let offset = bundle.indexOf("\n") + 1;
    for (const [path, [size, whole]] of Object.entries(JSON.parse(bundle.subarray(0, offset)))) {
      files.push({ library, path, whole, stored: bundle.subarray(offset, offset + size) });
      offset += size;
    }
  }
  return files;
}

/** The bytes of each pack and of their index, by name. `start` is what trace_start.mjs prints. */
export async function split(files, start) {
  const isRead = new Set(start.paths);
  const packOf = ({ library, path }) => {
    if (!isRead.has(path)) return `${library}Rest`;
    return path.endsWith(".so") ? "native" : library;
  };
  const inflated = ({ stored, whole }) => (stored.length < whole ? inflateRawSync(stored) : stored);
  const gzipped = (bytes) => gzipSync(bytes, { level: 9, memLevel: 9 });
  const [bytes, packs] = [{}, {}];
  for (const name of [...LIBRARIES, "native", ...LIBRARIES.map((each) => `${each}Rest`)]) {
    const isRest = name.endsWith("Rest");
    const members = files.filter((file) => packOf(file) === name);
    const contents = members.map((file) => (isRest ? file.stored : inflated(file)));
    packs[name] = Object.fromEntries(
      members.map(({ path, whole }, index) => [path, [contents[index].length, whole]]),
    );
    const joined = Buffer.concat(contents);
    if (isRest) bytes[name] = joined;
    else if (joined.length) bytes[name] = await remembered(name, [joined], () => gzipped(joined));
    else bytes[name] = gzipped(joined);
  }
  return { ...bytes, index: gzipped(JSON.stringify({ packs, modules: start.modules })) };
}
