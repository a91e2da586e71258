import type { Bundle, Manifest, RuntimeFile } from "../assets/locate.js";
import type { Supply } from "../assets/parts.js";
import { RuntimeCrashedError } from "../errors.js";
import type { CallbackTarget, Channel, Packet } from "../wire/packet.js";
import { snapshotInBackground } from "./background-snapshot.js";
import { copied, moved } from "./protocol.js";
import { Thread } from "./thread.js";

// Each worker numbers its handles in a range of its own, so an old handle never names a new value.
const HANDLES_PER_WORKER = 2 ** 36;

export interface WorkerSetup {
  supply: Supply;
  cache: boolean;
  /** Runs in each new worker, before any call. */
  prepare(channel: Pick<Channel, "call" | "install">): Promise<void>;
  /** The callbacks that the old worker held. */
  forgetCallbacks(): void;
}

interface Generation {
  thread: Thread;
  ready: Promise<void>;
}

/** Python in a worker, which is replaced when it is cancelled or crashes. */
export class WorkerChannel implements Channel {
  readonly remote = true;
  /** By handle, the requests that bring modules back in a new worker. */
  readonly modules = new Map<number, Packet>();
  readonly #callbacks: CallbackTarget;
  readonly #setup: WorkerSetup;
  #current: Generation | undefined;
  #starts = 0;
  #ending: Error | undefined;

  constructor(callbacks: CallbackTarget, setup: WorkerSetup) {
    this.#callbacks = callbacks;
    this.#setup = setup;
  }

  get files(): Manifest<RuntimeFile> {
    return this.#setup.supply.files;
  }

  ready(): Promise<void> {
    return this.#ask(async () => {});
  }

  call(request: Packet): Promise<Packet> {
    const packet = moved(copied(request));
    return this.#ask((remote) => remote.call(packet));
  }

  install(bundle: Bundle): Promise<void> {
    return this.#ask((remote) => remote.install(bundle));
  }

  heapBytes(): Promise<number> {
    return this.#ask((remote) => remote.heapBytes());
  }

  release(handle: number): void {
    this.modules.delete(handle);
    if (this.#current?.thread.ended !== false) return;
    this.#ask((remote) => remote.release(handle)).catch(() => {});
  }

  restart(reason: Error): Promise<void> {
    this.#stop(reason);
    const restarted = this.ready();
    // Nobody has to wait for it: if it fails, so does the next call.
    restarted.catch(() => {});
    return restarted;
  }

  terminate(reason: Error, afterwards: Error): void {
    this.#ending ??= afterwards;
    this.#stop(reason);
  }

  #stop(reason: Error): void {
    this.#current?.thread.end(reason);
    this.#setup.forgetCallbacks();
  }

  #ask<T>(request: Parameters<typeof Thread.prototype.ask<T>>[0]): Promise<T> {
    if (this.#ending) return Promise.reject(this.#ending);
    if (this.#current?.thread.ended !== false) this.#current = this.#start();
    const { thread, ready } = this.#current;
    return ready.then(() => thread.ask(request));
  }

  #start(): Generation {
    let isReady = false;
    const crashed = (cause: string) => {
      if (thread.ended) return;
      const error = new RuntimeCrashedError(`Python crashed (${cause}); the worker restarts`);
      // A start that crashes is tried again by the next call, not in a loop.
      if (isReady) this.restart(error);
      else this.#stop(error);
    };
    const thread: Thread = new Thread(this.#setup.supply, {
      invoke: (callback, request) =>
        new Promise((resolve) => {
          if (thread.ended) return;
          this.#callbacks.invoke(callback, request, (reply) => resolve(moved(copied(reply))));
        }),
      forget: (callback) => this.#callbacks.forget(callback),
      crashed,
    });
    thread.death().then(
      () => crashed("the worker died"),
      () => {},
    );
    const ready = this.#boot(thread).then(() => {
      isReady = true;
    });
    ready.catch((error) => thread.end(error));
    return { thread, ready };
  }

  async #boot(thread: Thread): Promise<void> {
    const { supply, cache, prepare } = this.#setup;
    const firstHandle = ++this.#starts * HANDLES_PER_WORKER;
    const restored = await thread.ask((remote) => remote.start(supply.files, cache, firstHandle));
    if (cache && !restored) snapshotInBackground(supply);
    const call = (request: Packet) => thread.ask((remote) => remote.call(moved(copied(request))));
    await prepare({ call, install: (bundle) => thread.ask((remote) => remote.install(bundle)) });
    for (const [handle, request] of [...this.modules]) {
      await call(request).catch((error) => {
        // It hung until it was cancelled, or crashed, and would do so at every restart.
        this.modules.delete(handle);
        throw error;
      });
    }
  }
}
