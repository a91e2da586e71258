// Inflates with the zlib inside Pyodide. With fflate, that is half of a large package's import.
import type { PyodideAPI } from "pyodide";
import type { Internals } from "./types.js";

export type Inflate = (deflated: Uint8Array, size: number) => Uint8Array;

interface Zlib {
  _zlibVersion(): number;
  _inflateInit2_(stream: number, windowBits: number, version: number, streamSize: number): number;
  _inflateSetDictionary(stream: number, dictionary: number, length: number): number;
  _inflateReset(stream: number): number;
  _inflate(stream: number, flush: number): number;
}

// zlib's z_stream: its size in bytes, and the indices of its first words.
const STREAM_SIZE = 56;
const [NEXT_IN, AVAIL_IN, NEXT_OUT, AVAIL_OUT] = [0, 1, 3, 4];
const RAW_DEFLATE = -15;
const CHUNK = 1 << 16;

/**
 * All of its memory is taken here. It runs inside a read, whose view on the heap would not survive
 * the heap's growth. Gives nothing if the heap is full.
 */
export function createInflate(pyodide: PyodideAPI): Inflate | undefined {
  const module = (pyodide as unknown as Internals)._module;
  const zlib = module as unknown as Zlib;
  const stream = module._malloc(STREAM_SIZE + 2 * CHUNK) >>> 0;
  if (!stream) return undefined;
  const [input, output] = [stream + STREAM_SIZE, stream + STREAM_SIZE + CHUNK];
  module.HEAPU8.fill(0, stream, input);
  const fault =
    zlib._inflateInit2_(stream, RAW_DEFLATE, zlib._zlibVersion(), STREAM_SIZE) ||
    // This makes it allocate its window.
    zlib._inflateSetDictionary(stream, input, 1);
  if (fault) return undefined;

  return (deflated, size) => {
    const heap = module.HEAPU8;
    const fields = new Uint32Array(heap.buffer, stream, AVAIL_OUT + 1).fill(0);
    const inflated = new Uint8Array(size);
    let [read, written] = [0, 0];
    for (let status = zlib._inflateReset(stream); status === 0 && written < size; ) {
      if (!fields[AVAIL_IN]) {
        const chunk = deflated.subarray(read, read + CHUNK);
        heap.set(chunk, input);
        read += chunk.length;
        [fields[NEXT_IN], fields[AVAIL_IN]] = [input, chunk.length];
      }
      [fields[NEXT_OUT], fields[AVAIL_OUT]] = [output, CHUNK];
      status = zlib._inflate(stream, 0);
      const made = heap.subarray(output, fields[NEXT_OUT]);
      inflated.set(made, written);
      written += made.length;
    }
    if (written !== size) throw new Error("a compressed file is damaged");
    return inflated;
  };
}
