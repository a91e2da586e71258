import { sameBytes } from "../tensor/bytes.js";
import { copyOf } from "../tensor/spares.js";
import type { Lender } from "../wire/packet.js";
import type { LoanNews, News } from "./protocol.js";

// A smaller buffer is quicker to allocate than to send back.
const WORTH_RETURNING_BYTES = 2 ** 16;

/** The buffers that came from the page. They show what Python wrote, and then carry its results. */
export class Borrowed implements Lender {
  /** By loan: the bytes that the page knows the copy to have. */
  readonly #known = new Map<number, Uint8Array>();
  /** By loan: what Python wrote, for calls that the page sent before it heard of that. */
  readonly #written = new Map<number, Uint8Array>();
  #loans: LoanNews[] = [];
  #spares: Uint8Array[] = [];

  incoming(buffer: Uint8Array, loan: number): Uint8Array {
    const bytes = this.#written.get(loan) ?? buffer;
    if (loan) this.#known.set(loan, bytes);
    else this.#spare(buffer);
    return bytes;
  }

  outgoing(bytes: Uint8Array): Uint8Array {
    return copyOf(bytes, this.#spares);
  }

  writeBack(id: number, copy: Uint8Array, isLast: boolean): boolean {
    const before = this.#known.get(id) as Uint8Array;
    const hasChanged = !sameBytes(before, copy);
    if (hasChanged) {
      const now = copy.slice();
      this.#known.set(id, now);
      this.#written.set(id, now);
      this.#loans.push({ id, before, after: copy.slice() });
    }
    if (isLast) {
      this.#known.delete(id);
      if (!this.#written.has(id)) this.#spare(before);
    }
    return hasChanged;
  }

  keep(id: number, copy: Uint8Array): void {
    this.#known.set(id, this.#written.get(id) ?? this.outgoing(copy));
    this.#loans.push({ id, isKept: true });
  }

  end(id: number): void {
    this.#known.delete(id);
    this.#loans.push({ id, isKept: false });
  }

  /** The page has heard of the write, and so has each call that it has sent since. */
  settle(id: number): void {
    this.#written.delete(id);
  }

  /** What the page has yet to hear. */
  takeNews(): News | undefined {
    if (this.#loans.length + this.#spares.length === 0) return undefined;
    const news = { loans: this.#loans, spares: this.#spares };
    [this.#loans, this.#spares] = [[], []];
    return news;
  }

  #spare(buffer: Uint8Array): void {
    if (buffer.length >= WORTH_RETURNING_BYTES) this.#spares.push(buffer);
  }
}
