// Small enough to be copied within a frame, and on memory that the allocator has used before.
const PIECE_BYTES = 2 ** 19;
const PIECES_A_TURN = 16;

/** Hands large bytes to `take` in pieces, with pauses, since one copy of all would stall the page. */
export async function inPieces<Result>(
  bytes: Uint8Array,
  take: (piece: Uint8Array, offset: number) => Promise<Result>,
): Promise<Result[]> {
  const results: Result[] = [];
  for (let start = 0; start < bytes.length; start += PIECE_BYTES * PIECES_A_TURN) {
    const turn: Promise<Result>[] = [];
    for (let at = start; at < bytes.length && turn.length < PIECES_A_TURN; at += PIECE_BYTES) {
      turn.push(take(bytes.subarray(at, at + PIECE_BYTES), at));
    }
    results.push(...(await Promise.all(turn)));
  }
  return results;
}
