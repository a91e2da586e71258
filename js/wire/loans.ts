// A tensor that lives outside a runtime's heap is copied in for a call, and back after it.
import { sameBytes } from "../tensor/bytes.js";
import { bytesOf, type TensorState } from "../tensor/tensor.js";
import { HeapStorage } from "./handle.js";

const open = new WeakMap<TensorState, Set<Loan>>();
let nextId = 1;

/** One copy in one runtime's heap. Calls that overlap share it, as they would a tensor there. */
export class Loan {
  readonly id = nextId++;
  readonly #state: TensorState;
  readonly #borrower: object;
  readonly #writes: number;
  #calls = 1;
  /** What the copy started as. Kept once another runtime may change the tensor too. */
  #original: Uint8Array | undefined;

  /** Each call of this needs one of `end`. */
  static of(state: TensorState, borrower: object): Loan {
    const loans = open.get(state) ?? new Set();
    open.set(state, loans);
    for (const loan of loans) {
      if (loan.#borrower === borrower && loan.#writes === state.writes && !loan.#original) {
        loan.#calls++;
        return loan;
      }
    }
    const loan = new Loan(state, borrower);
    loans.add(loan);
    return loan;
  }

  private constructor(state: TensorState, borrower: object) {
    this.#state = state;
    this.#borrower = borrower;
    this.#writes = state.writes;
    if (state.storage instanceof HeapStorage || state.storage?.flush) this.#keepOriginal();
  }

  /** Takes Python's bytes, unless `setData` has written newer ones. */
  writeBack(copy: Uint8Array): void {
    const state = this.#state;
    if (!state.storage || state.writes !== this.#writes) return;
    const bytes = bytesOf(state);
    if (sameBytes(this.#original ?? bytes, copy)) return;
    for (const other of open.get(state) ?? []) if (other !== this) other.#keepOriginal();
    if (this.#original) copyChanges(this.#original, copy, bytes, state.metadata.type.itemSize);
    else bytes.set(copy);
    this.#original?.set(copy);
    state.storage.flush?.(bytes);
  }

  end(): void {
    if (--this.#calls === 0) open.get(this.#state)?.delete(this);
  }

  #keepOriginal(): void {
    this.#original ??= bytesOf(this.#state).slice();
  }
}

/** By whole elements, since the bytes of two numbers would mix into a third. */
function copyChanges(before: Uint8Array, after: Uint8Array, target: Uint8Array, itemSize: number) {
  for (let index = 0; index < after.length; index++) {
    if (before[index] === after[index]) continue;
    const first = index - (index % itemSize);
    for (let byte = first; byte < first + itemSize; byte++) target[byte] = after[byte] as number;
    index = first + itemSize - 1;
  }
}
