import workerFile from "mstensor:worker-file";
import { expose, type Remote, wrap } from "comlink";
import { locate } from "../assets/locate.js";
import { openWorker } from "../assets/open-worker.js";
import type { Parts } from "../assets/parts.js";
import { Flags } from "./flags.js";
import type { PageSide, WorkerSide } from "./protocol.js";

/** One worker, from its start to its end. No request outlives it. */
export class Thread {
  readonly #lock = `mstensor-worker-${globalThis.crypto.randomUUID?.()}`;
  readonly flags = new Flags(this.#lock, (flag) => this.ask((remote) => remote.canRead(flag)));
  readonly #opening: Promise<Remote<WorkerSide>>;
  readonly #pending = new Set<(reason: unknown) => void>();
  #worker: Worker | undefined;
  #ending: { reason: unknown } | undefined;

  constructor(supply: Parts, page: Partial<PageSide> = {}) {
    this.#opening = this.#open(supply, page);
    this.#opening.catch((error) => this.end(error));
  }

  get ended(): boolean {
    return !!this.#ending;
  }

  ask<T>(request: (remote: Remote<WorkerSide>) => Promise<T>): Promise<T> {
    return new Promise((resolve, reject) => {
      if (this.#ending) throw this.#ending.reason;
      this.#pending.add(reject);
      this.#opening
        .then(request)
        .then(resolve, reject)
        .finally(() => this.#pending.delete(reject));
    });
  }

  /** Resolves if the worker dies, which browsers tell in no other way. Needs a secure context. */
  async death(): Promise<void> {
    await this.ask((remote) => remote.holdLock(this.#lock));
    await navigator.locks.request(this.#lock, () => {});
  }

  end(reason: unknown): void {
    this.#ending ??= { reason };
    this.#worker?.terminate();
    this.flags.close();
    for (const reject of this.#pending) reject(reason);
    this.#pending.clear();
  }

  async #open(supply: Parts, page: Partial<PageSide>): Promise<Remote<WorkerSide>> {
    // A script of the page's own origin needs no copy, which a policy might forbid.
    const scripts = [supply.files.worker, (await locate(workerFile, undefined)).worker];
    const script = scripts.find(({ url }) => new URL(url).origin === globalThis.origin);
    const kept = supply.has("worker") ? supply.get("worker") : undefined;
    const worker = await openWorker(script ?? supply.files.worker, "mstensor", kept);
    this.#worker = worker;
    if (this.#ending) worker.terminate();
    // A worker survives an uncaught exception.
    worker.onerror = (event) => event.preventDefault();
    const part: PageSide["part"] = (name) => supply.get(name);
    expose({ keep() {}, ...page, part } satisfies Partial<PageSide>, worker);
    return wrap<WorkerSide>(worker);
  }
}
