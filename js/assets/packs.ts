// How Python's files are packed. scripts/split_bundles.mjs writes what this reads.

/** What a start reads, as one gzip stream each. `native` has the modules that it links. */
export const START_PACKS = ["stdlib", "numpy", "mstensor", "native"] as const;
/** Every other file. Each is deflated by itself, so that inflating it can wait for its use. */
export const REST_PACKS = ["stdlibRest", "numpyRest", "mstensorRest"] as const;
export const PACKS = [...REST_PACKS, ...START_PACKS] as const;

export type Pack = (typeof PACKS)[number];

/** By path, in the order of their bytes. A file is deflated if it is stored in fewer. */
export type Sizes = Record<string, [stored: number, whole: number]>;

export interface Index {
  packs: Record<Pack, Sizes>;
  /** Those that a first result imports. */
  modules: string[];
}

export async function gunzip(bytes: Uint8Array): Promise<Uint8Array<ArrayBuffer>> {
  const { body } = new Response(bytes as Uint8Array<ArrayBuffer>);
  const inflated = body?.pipeThrough(new DecompressionStream("gzip"));
  return new Uint8Array(await new Response(inflated).arrayBuffer());
}

/** Compiles the modules of the pack `native`, by path. */
export async function compileAll(sizes: Sizes, pack: Uint8Array) {
  const bytes = await gunzip(pack);
  let offset = 0;
  const compiling = Object.entries(sizes).map(async ([path, [size]]) => {
    offset += size;
    return [path, await WebAssembly.compile(bytes.subarray(offset - size, offset))] as const;
  });
  return new Map(await Promise.all(compiling));
}
