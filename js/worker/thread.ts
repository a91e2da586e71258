import runtimeFiles from "mstensor:runtime-files";
import { expose, type Remote, wrap } from "comlink";
import { assetError } from "../assets/locate.js";
import type { Supply } from "../assets/parts.js";
import type { PageSide, WorkerSide } from "./protocol.js";

/** One worker, from its start to its end. No request outlives it. */
export class Thread {
  readonly #worker: Worker;
  readonly #remote: Remote<WorkerSide>;
  readonly #pending = new Set<(reason: unknown) => void>();
  #ending: { reason: unknown } | undefined;

  constructor(supply: Supply, page: Partial<PageSide> = {}) {
    // A worker's script must have the page's origin, as this module has and `assets` may not.
    const isOurs = new URL(supply.files.worker.url).origin === location.origin;
    const script = (isOurs ? supply.files : runtimeFiles).worker;
    this.#worker = new Worker(script.url, { type: "module", name: "mstensor" });
    let hasSpoken = false;
    this.#worker.addEventListener("message", () => (hasSpoken = true), { once: true });
    this.#worker.onerror = (event) => {
      // Once its script has run, a worker survives an uncaught exception.
      if (hasSpoken) event.preventDefault();
      else this.end(assetError(script, "it is missing, or may not run as a worker of this page"));
    };
    this.#remote = wrap<WorkerSide>(this.#worker);
    expose({ ...page, part: (name) => supply.get(name) } satisfies Partial<PageSide>, this.#worker);
  }

  get ended(): boolean {
    return !!this.#ending;
  }

  ask<T>(request: (remote: Remote<WorkerSide>) => Promise<T>): Promise<T> {
    return new Promise((resolve, reject) => {
      if (this.#ending) throw this.#ending.reason;
      this.#pending.add(reject);
      request(this.#remote)
        .then(resolve, reject)
        .finally(() => this.#pending.delete(reject));
    });
  }

  /** Resolves if the worker dies, which browsers tell in no other way. Needs a secure context. */
  async death(): Promise<void> {
    const name = `mstensor-worker-${crypto.randomUUID()}`;
    await this.ask((remote) => remote.holdLock(name));
    await navigator.locks.request(name, () => {});
  }

  end(reason: unknown): void {
    this.#ending ??= { reason };
    this.#worker.terminate();
    for (const reject of this.#pending) reject(reason);
    this.#pending.clear();
  }
}
