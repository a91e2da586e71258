import type { Storage } from "../tensor/storage.js";
import type { Tensor } from "../tensor/tensor.js";
import type { Session } from "./session.js";

/** A claim on a Python value. The garbage collector drops one that nobody disposed. */
export class Handle {
  readonly session: Session;
  readonly id: number;
  released = false;

  constructor(session: Session, id: number) {
    this.session = session;
    this.id = id;
    session.collector.register(this, id, this);
  }

  release(): void {
    if (this.released) return;
    this.released = true;
    this.session.collector.unregister(this);
    this.session.channel.release(this.id);
  }
}

/** A tensor's bytes in Pyodide's heap, at an address that never changes. */
export class HeapStorage extends Handle implements Storage {
  readonly offset: number;

  constructor(session: Session, id: number, address: number) {
    super(session, id);
    this.offset = address;
  }

  memory(): Uint8Array {
    return this.session.channel.heap?.() as Uint8Array;
  }

  clone(tensor: Tensor): Tensor {
    return this.session.service("clone", tensor) as Tensor;
  }
}
