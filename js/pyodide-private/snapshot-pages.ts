// A snapshot without its empty pages: nearly half of it, and as dear to read and check as the rest.
// In pages: Pyodide's header, a byte for each page of the heap, and then those that are not empty.
import type { EmscriptenModule } from "./types.js";

const PAGE = 65536;
const [END, EMPTY, STORED] = [0, 1, 2];
// The word of Pyodide's header that says where the heap's bytes start.
const HEAP_OFFSET = 1;

export function withoutEmptyPages(snapshot: Uint8Array): Uint8Array<ArrayBuffer> {
  const start = new Uint32Array(snapshot.buffer)[HEAP_OFFSET] as number;
  const pages = Array.from({ length: (snapshot.length - start) / PAGE }, (_, index) =>
    snapshot.subarray(start + index * PAGE, start + (index + 1) * PAGE),
  );
  const kinds = pages.map((page) => (page.some((byte) => byte !== 0) ? STORED : EMPTY));
  const stored = pages.filter((_, index) => kinds[index] === STORED);
  const packed = new Uint8Array((2 + stored.length) * PAGE);
  packed.set(snapshot.subarray(0, start));
  new Uint32Array(packed.buffer)[HEAP_OFFSET] = PAGE;
  packed.set(kinds, PAGE);
  for (const [index, page] of stored.entries()) packed.set(page, (2 + index) * PAGE);
  return packed;
}

/** What Pyodide gets: a snapshot with no heap. `writePages` fills it, and puts the heap in place. */
export const blankHeader = () => new Uint8Array(PAGE);

export function writePages(module: EmscriptenModule, packed: Uint8Array, header: Uint8Array): void {
  header.set(packed.subarray(0, PAGE));
  const kinds = packed.subarray(PAGE, packed.indexOf(END, PAGE));
  const untouchedFrom = module.HEAPU8.length;
  module.growMemory(kinds.length * PAGE);
  const heap = module.HEAPU8;
  let source = 2 * PAGE;
  for (const [index, kind] of kinds.entries()) {
    const address = index * PAGE;
    if (kind === STORED) {
      heap.set(packed.subarray(source, source + PAGE), address);
      source += PAGE;
    } else if (address < untouchedFrom) heap.fill(0, address, address + PAGE);
  }
}
