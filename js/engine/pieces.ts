// Small enough to be copied within a frame, and on memory that the allocator has used before.
const PIECE_BYTES = 2 ** 19;
const PIECES_A_TURN = 16;

/** Hands large bytes to `take` in pieces, with pauses, since one copy of all would stall the page. */
export async function inPieces<Result>(
  bytes: Uint8Array,
  take: (piece: Uint8Array, offset: number) => Promise<Result>,
): Promise<Result[]> {
  const results: Promise<Result>[] = [];
  for (let at = 0; at < bytes.length; at += PIECE_BYTES) {
    results.push(take(bytes.subarray(at, at + PIECE_BYTES), at));
    if (results.length % PIECES_A_TURN === 0) await Promise.all(results.slice(-PIECES_A_TURN));
  }
  return Promise.all(results);
}
