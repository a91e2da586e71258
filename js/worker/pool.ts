import type { Bundle, Manifest, RuntimeFile } from "../assets/locate.js";
import { Handle } from "../wire/handle.js";
import type { Channel, Executor } from "../wire/packet.js";
import { type Abilities, createPyObject, type PyObject } from "../wire/py-object.js";
import type { Session } from "../wire/session.js";
import { Supervisor, type WorkerSetup } from "./supervisor.js";

// Each start of a worker numbers its handles in a range of its own, so that a handle tells where
// it lives, and an old one never names a new value. The first range is for modules, which all have.
const HANDLES_PER_START = 2 ** 36;

/** A runtime's workers: one, or several that load the same modules. */
export class Pool implements Channel {
  readonly remote = true;
  readonly workers: readonly Supervisor[];
  readonly #session: Session;
  readonly #setup: WorkerSetup;
  /** The worker that has each range of handles, after the first. */
  readonly #owners: Supervisor[] = [];
  #nextModule = 1;
  #ending: Error | undefined;

  constructor(session: Session, setup: WorkerSetup, size: number) {
    this.#session = session;
    this.#setup = setup;
    this.workers = Array.from({ length: size }, () => {
      const worker: Supervisor = new Supervisor(session, setup, {
        firstHandle: () => this.#owners.push(worker) * HANDLES_PER_START,
        onLoss: (reason) =>
          session.lose([worker, ...this.workers.filter((each) => each.isDown)], reason),
      });
      return worker;
    });
    setup.supply.onHeld = (name, bytes) => {
      for (const worker of this.workers) worker.hold(name, bytes);
    };
  }

  get files(): Manifest<RuntimeFile> {
    return this.#setup.supply.files;
  }

  async ready(): Promise<void> {
    await Promise.all(this.workers.map((worker) => worker.ready()));
  }

  executorsFor(handles: readonly number[]): readonly Executor[] {
    if (this.#ending) throw this.#ending;
    const homes = new Set(handles.flatMap((handle) => this.#ownerOf(handle) ?? []));
    if (homes.size > 1) {
      throw new TypeError(
        "these Python objects live in different workers of the pool, so no call can have them " +
          "all; make them in one call, or pass their data",
      );
    }
    const workers = homes.size ? [...homes] : this.workers;
    // One whose start has failed tries again.
    for (const worker of workers) if (worker.isDown) worker.ready();
    return workers;
  }

  /** Runs a module in each worker, now and after each restart. */
  async loadModule(service: string, argument: string): Promise<PyObject> {
    const session = this.#session;
    if (this.#ending) throw this.#ending;
    const handle = new Handle(session, this.#nextModule++);
    const args = [handle.id, service, argument];
    const request = session.request(null, "restore_module", args);
    const started = performance.now();
    const loads = this.workers.map(async (executor) => {
      const abilities = await session.call(null, "load_module", args, undefined, { executor });
      executor.modules.set(handle.id, { request, milliseconds: performance.now() - started });
      return abilities as Abilities;
    });
    try {
      return createPyObject(handle, (await Promise.all(loads))[0] as Abilities);
    } catch (error) {
      Promise.allSettled(loads).then(() => handle.release());
      throw error;
    }
  }

  async install(bundle: Bundle): Promise<void> {
    await Promise.all(this.workers.map((worker) => worker.install(bundle)));
  }

  release(handle: number): void {
    const owner = this.#ownerOf(handle);
    for (const worker of owner ? [owner] : this.workers) worker.release(handle);
  }

  restart(reason: Error): Promise<void> {
    this.#session.lose(this.workers, reason);
    const restarted = Promise.all(this.workers.map((worker) => worker.restart(reason)));
    const done = restarted.then(() => {});
    // Nobody has to wait for it: if it fails, so does the next call.
    done.catch(() => {});
    return done;
  }

  terminate(reason: Error, afterwards: Error): void {
    if (this.#ending) return;
    this.#ending = afterwards;
    this.#session.lose(this.workers, reason);
    for (const worker of this.workers) worker.terminate(reason, afterwards);
    this.#setup.supply.close();
  }

  #ownerOf(handle: number): Supervisor | undefined {
    return this.#owners[Math.floor(handle / HANDLES_PER_START) - 1];
  }
}
