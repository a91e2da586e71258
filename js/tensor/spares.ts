// Fresh memory is most of the cost of a large copy, so a worker sends back what it has read.

const MOST_SPARES = 8;
let spares: WeakRef<Uint8Array[]> | undefined;

export function recycle(buffers: readonly Uint8Array[]): void {
  spares = new WeakRef([...buffers, ...(spares?.deref() ?? [])].slice(0, MOST_SPARES));
}

/** One of `unused` if one has that length, and so the caller must overwrite all of it. */
export function spareBytes(length: number, unused = spares?.deref() ?? []): Uint8Array {
  const index = unused.findIndex((each) => each.length === length);
  return index < 0 ? new Uint8Array(length) : (unused.splice(index, 1)[0] as Uint8Array);
}

export function copyOf(bytes: Uint8Array, unused?: Uint8Array[]): Uint8Array {
  const copy = spareBytes(bytes.length, unused);
  copy.set(bytes);
  return copy;
}
