// A tensor that lives outside a runtime's heap is copied in for a call, and Python's writes are
// copied back. py_src/mstensor/bridge/loans.py is the other side.
import { sameBytes } from "../tensor/bytes.js";
import { bytesOf, type TensorState } from "../tensor/tensor.js";
import { HeapStorage } from "./handle.js";
import type { Executor, Lender } from "./packet.js";
import type { CopiedTensor, Request } from "./request.js";

/** One copy in one interpreter's heap. Calls that overlap share it, as they would a tensor there. */
interface Loan {
  readonly id: number;
  readonly state: TensorState;
  readonly borrower: Executor;
  /** The tensor's `writes` when it was copied. */
  readonly writes: number;
  calls: number;
  isKept: boolean;
  isWritten: boolean;
  /** Something else may have changed the tensor, so no new call may share this copy. */
  hasDiverged: boolean;
  /** The copy as it was last seen, once it has diverged. A worker keeps its own. */
  original?: Uint8Array;
}

// Over all runtimes, since each must know when another changes the tensor.
const byTensor = new WeakMap<TensorState, Set<Loan>>();
let nextId = 1;

/** A session's open loans. */
export class Loans implements Lender {
  readonly #open = new Map<number, Loan>();

  /** The loans for a request's buffers. Each needs a `finishCall`, unless Python `keeps` them. */
  lend(request: Request, borrower: Executor, keeps = false): Record<number, number> {
    const ids: Record<number, number> = {};
    for (const tensor of request.tensors) {
      const { state, index, writes, version } = tensor;
      const bytes = request.buffers[index] as Uint8Array;
      // An earlier call has written to it while this one waited.
      if (state.version !== version && state.writes === writes && state.storage) {
        bytes.set(bytesOf(state));
      }
      const loan = (!keeps && shared(tensor, borrower)) || this.#create(tensor, borrower);
      // These can change unseen.
      if (keeps || state.storage instanceof HeapStorage || state.storage?.flush) {
        diverge(loan, bytes);
      }
      if (keeps) loan.isKept = true;
      else loan.calls++;
      ids[index] = loan.id;
    }
    return ids;
  }

  finishCall(ids: Record<number, number>): void {
    for (const id of Object.values(ids)) {
      const loan = this.#open.get(id);
      if (!loan) continue;
      loan.calls--;
      this.#tidy(loan);
    }
  }

  writeBack(id: number, copy: Uint8Array): boolean {
    const loan = this.#open.get(id);
    if (!loan || !(loan.original || isWanted(loan))) return false;
    const before = loan.original ?? bytesOf(loan.state);
    if (sameBytes(before, copy)) return false;
    loan.original &&= copy.slice();
    this.merge(id, before, copy);
    return true;
  }

  /** Gives the tensor the elements that Python has changed. */
  merge(id: number, before: Uint8Array, after: Uint8Array): void {
    const loan = this.#open.get(id);
    if (!loan) return;
    loan.isWritten = true;
    this.#tidy(loan);
    if (!isWanted(loan)) return;
    const { state } = loan;
    const bytes = bytesOf(state);
    for (const other of byTensor.get(state) ?? []) if (other !== loan) diverge(other, bytes);
    if (!loan.hasDiverged || sameBytes(before, bytes)) bytes.set(after);
    else copyChanges(before, after, bytes, state.metadata.type.itemSize);
    state.storage?.flush?.(bytes);
    state.version++;
  }

  keep(id: number, copy?: Uint8Array): void {
    const loan = this.#open.get(id);
    if (!loan) return;
    loan.isKept = true;
    diverge(loan, copy);
  }

  end(id: number): void {
    const loan = this.#open.get(id);
    if (!loan) return;
    loan.isKept = false;
    this.#tidy(loan);
  }

  /** For interpreters that are gone. */
  endAll(borrowers: readonly Executor[]): void {
    for (const loan of this.#open.values()) {
      if (borrowers.includes(loan.borrower)) this.#remove(loan);
    }
  }

  #create({ state, writes }: CopiedTensor, borrower: Executor): Loan {
    const flags = { isKept: false, isWritten: false, hasDiverged: false };
    const loan: Loan = { id: nextId++, state, borrower, writes, calls: 0, ...flags };
    this.#open.set(loan.id, loan);
    byTensor.set(state, (byTensor.get(state) ?? new Set()).add(loan));
    return loan;
  }

  #tidy(loan: Loan): void {
    if (loan.calls > 0) return;
    if (loan.isWritten) loan.borrower.settleLoan?.(loan.id);
    loan.isWritten = false;
    if (!loan.isKept) this.#remove(loan);
  }

  #remove(loan: Loan): void {
    this.#open.delete(loan.id);
    byTensor.get(loan.state)?.delete(loan);
  }
}

function shared({ state, writes }: CopiedTensor, borrower: Executor): Loan | undefined {
  for (const loan of byTensor.get(state) ?? []) {
    if (loan.borrower === borrower && loan.writes === writes && !loan.hasDiverged) return loan;
  }
  return undefined;
}

/** A `setData` comes after the calls that were made before it, so they do not undo it. */
function isWanted({ state, writes, calls }: Loan): boolean {
  return !!state.storage && (state.writes === writes || calls === 0);
}

function diverge(loan: Loan, contents?: Uint8Array): void {
  loan.hasDiverged = true;
  if (!loan.borrower.remote) loan.original ??= contents?.slice();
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
