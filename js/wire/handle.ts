import type { Storage } from "../tensor/storage.js";
import type { Channel, Executor } from "./packet.js";

/** How a call is made, where that is not the usual way. */
export interface CallSettings {
  readonly signal?: AbortSignal;
  /** For the option `latest`: see `Latest`. */
  readonly stream?: number;
  /** Where it must run. */
  readonly executor?: Executor;
}

/** As much of a session as the values that came from it need. */
export interface Caller {
  readonly channel: Channel;
  readonly collector: FinalizationRegistry<number>;
  call(
    target: Handle | null,
    name: string | null,
    args: unknown[],
    keywords?: object,
    settings?: CallSettings,
  ): unknown;
  service(name: string, ...args: unknown[]): unknown;
  setAttribute(object: object, name: string, value: unknown, settings?: CallSettings): unknown;
  release(handle: number): void;
}

/** A claim on a Python value. The garbage collector drops one that nobody disposed. */
export class Handle {
  readonly session: Caller;
  readonly id: number;
  released = false;

  constructor(session: Caller, id: number) {
    this.session = session;
    this.id = id;
    session.collector.register(this, id, this);
  }

  release(): void {
    if (this.released) return;
    this.released = true;
    this.session.collector.unregister(this);
    this.session.release(this.id);
  }
}

/** A tensor's bytes in Pyodide's heap, at an address that never changes. */
export class HeapStorage extends Handle implements Storage {
  readonly offset: number;

  constructor(session: Caller, id: number, address: number) {
    super(session, id);
    this.offset = address;
  }

  memory(): Uint8Array {
    return this.session.channel.heap?.() as Uint8Array;
  }

  clone<Tensor>(tensor: Tensor): Tensor {
    return this.session.service("clone", tensor) as Tensor;
  }
}
