// The head of NumPy's PyArrayObject on wasm32, in 32-bit words. NumPy's ABI keeps it fixed.
const DATA = 2;
const RANK = 3;
const DIMENSIONS = 4;

/** Where the data of the ndarray at `address` starts, and its shape. */
export function readNdarray(words: Uint32Array, address: number) {
  const head = address / 4;
  const dimensions = (words[head + DIMENSIONS] as number) / 4;
  const shape: number[] = [];
  for (let axis = 0; axis < (words[head + RANK] as number); axis++) {
    shape.push(words[dimensions + axis] as number);
  }
  return { address: words[head + DATA] as number, shape };
}
