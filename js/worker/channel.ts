import type { Bundle, Manifest, RuntimeFile } from "../assets/locate.js";
import type { Pack } from "../assets/packs.js";
import type { Parts } from "../assets/parts.js";
import { RuntimeCrashedError } from "../errors.js";
import type { Listener, Stream } from "../python/output.js";
import type { CallbackTarget, Channel, Packet } from "../wire/packet.js";
import { snapshotInBackground } from "./background.js";
import { copied, moved, movedBytes, type SetupTarget, type WorkerOptions } from "./protocol.js";
import { Thread } from "./thread.js";

// Each worker numbers its handles in a range of its own, so an old handle never names a new value.
const HANDLES_PER_WORKER = 2 ** 36;
// A module counts as hung once it has taken this much longer than the first time.
const HUNG = { times: 5, plusMs: 5000 };

export interface WorkerSetup {
  supply: Parts;
  options: Promise<Omit<WorkerOptions, "firstHandle" | "heard">>;
  listeners: Record<Stream, Listener | undefined>;
  /** Runs in each new worker, before any call. */
  prepare(target: SetupTarget): Promise<void>;
  /** The callbacks that the old worker held. */
  forgetCallbacks(): void;
}

/** What brings a module back in a new worker. */
export interface Reload {
  request: Packet;
  /** How long its first run took. */
  milliseconds: number;
}

type Request<T> = Parameters<typeof Thread.prototype.ask<T>>[0];

/** One start, or restart, and the worker that it gave. */
interface Generation {
  thread: Thread;
  ready: Promise<void>;
  isReady: boolean;
  /** Resolves if the start is cancelled on its way. */
  cancelled: Promise<void>;
  cancel(): void;
}

/** Python in a worker, which is replaced when it is cancelled or crashes. */
export class WorkerChannel implements Channel {
  readonly remote = true;
  /** By handle. */
  readonly modules = new Map<number, Reload>();
  readonly #callbacks: CallbackTarget;
  readonly #setup: WorkerSetup;
  /** Rejects the calls that wait for a start. */
  readonly #waiting = new Set<(reason: Error) => void>();
  #current: Generation | undefined;
  #starts = 0;
  #ending: Error | undefined;

  constructor(callbacks: CallbackTarget, setup: WorkerSetup) {
    this.#callbacks = callbacks;
    this.#setup = setup;
    setup.supply.onHeld = (name, bytes) => this.#current && hand(this.#current.thread, name, bytes);
  }

  get files(): Manifest<RuntimeFile> {
    return this.#setup.supply.files;
  }

  ready(): Promise<void> {
    return this.#ending ? Promise.reject(this.#ending) : this.#generation().ready;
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
    const current = this.#current;
    current?.ready
      .then(() => current.thread.ask((remote) => remote.release(handle)))
      .catch(() => {});
  }

  restart(reason: Error): Promise<void> {
    // A worker that is still starting has run no call, so it may go on.
    const current = this.#current;
    if (current?.isReady) current.thread.end(reason);
    else current?.cancel();
    this.#drop(reason);
    const restarted = this.ready();
    // Nobody has to wait for it: if it fails, so does the next call.
    restarted.catch(() => {});
    return restarted;
  }

  terminate(reason: Error, afterwards: Error): void {
    if (this.#ending) return;
    this.#ending = afterwards;
    this.#current?.thread.end(reason);
    this.#drop(reason);
    this.modules.clear();
    this.#setup.supply.close();
  }

  #drop(reason: Error): void {
    for (const reject of this.#waiting) reject(reason);
    this.#waiting.clear();
    this.#setup.forgetCallbacks();
  }

  #ask<T>(request: Request<T>): Promise<T> {
    if (this.#ending) return Promise.reject(this.#ending);
    const generation = this.#generation();
    return new Promise((resolve, reject) => {
      this.#waiting.add(reject);
      // One step after `ready`, as in `release`, so that neither overtakes the other.
      generation.ready.then(
        () => this.#waiting.delete(reject) && resolve(generation.thread.ask(request)),
        (error) => this.#waiting.delete(reject) && reject(error),
      );
    });
  }

  #generation(): Generation {
    if (this.#current?.thread.ended === false) return this.#current;
    const generation = { isReady: false } as Generation;
    generation.cancelled = new Promise((resolve) => (generation.cancel = resolve));
    generation.ready = this.#start(generation);
    generation.ready.catch((error) => generation.thread.end(error));
    this.#current = generation;
    return generation;
  }

  /** Starts again, without it, after each module that hangs. */
  async #start(generation: Generation): Promise<void> {
    do {
      const abandoned = generation.thread;
      generation.thread = this.#open(generation);
      abandoned?.end(undefined);
      await this.#boot(generation.thread);
    } while (!(await this.#reloadModules(generation)));
    generation.isReady = true;
  }

  #open(generation: Generation): Thread {
    const { supply, listeners } = this.#setup;
    const crashed = (cause: string) => {
      if (thread.ended) return;
      const error = new RuntimeCrashedError(`Python crashed (${cause}); the worker restarts`);
      // A start that crashes is tried again by the next call, not in a loop.
      if (generation.isReady) this.restart(error);
      else {
        thread.end(error);
        this.#drop(error);
      }
    };
    const thread: Thread = new Thread(supply, {
      invoke: (callback, request) =>
        new Promise((resolve) => {
          if (thread.ended) return;
          this.#callbacks.invoke(callback, request, (reply) => resolve(moved(copied(reply))));
        }),
      forget: (callback) => this.#callbacks.forget(callback),
      keep: (name) => supply.keep(name),
      // Apart from Comlink, which would send a listener's error to the worker.
      print: (stream, text) => queueMicrotask(() => listeners[stream]?.(text)),
      crashed,
    });
    thread.death().then(
      () => crashed("the worker died"),
      () => {},
    );
    return thread;
  }

  async #boot(thread: Thread): Promise<void> {
    const { supply, listeners, prepare } = this.#setup;
    const options: WorkerOptions = {
      ...(await thread.ask(() => this.#setup.options)),
      firstHandle: ++this.#starts * HANDLES_PER_WORKER,
      heard: { stdout: !!listeners.stdout, stderr: !!listeners.stderr },
    };
    const starting = thread.ask((remote) => remote.start(supply.files, options));
    for (const [name, bytes] of supply.held) hand(thread, name, bytes);
    const restored = await starting;
    if (options.cache && !restored) snapshotInBackground(supply);
    await thread.ask(() =>
      prepare({
        call: (request) => thread.ask((remote) => remote.call(moved(copied(request)))),
        install: (bundle) => thread.ask((remote) => remote.install(bundle)),
        addFiles: (files) => thread.ask((remote) => remote.addFiles(files)),
        hasPackages: () => thread.ask((remote) => remote.hasPackages()),
        captureImage: () => thread.ask((remote) => remote.captureImage()),
        restoreImage: (image) => thread.ask((remote) => remote.restoreImage(image)),
      }),
    );
  }

  /** False if a module hangs and the start has been cancelled. That module is given up. */
  async #reloadModules({ thread, cancelled }: Generation): Promise<boolean> {
    for (const [handle, { request, milliseconds }] of [...this.modules]) {
      let timer: ReturnType<typeof setTimeout> | undefined;
      const overdue = new Promise((resolve) => {
        timer = setTimeout(resolve, milliseconds * HUNG.times + HUNG.plusMs);
      });
      let isBack = false;
      try {
        const reply = thread.ask((remote) => remote.call(moved(copied(request))));
        isBack = !!(await Promise.race([reply, overdue.then(() => cancelled)]));
      } finally {
        clearTimeout(timer);
        // It hung or crashed, and would do so at every restart.
        if (!isBack) this.modules.delete(handle);
      }
      if (!isBack) return false;
    }
    return true;
  }
}

/** A worker that has ended needs no files, so that failure is none. */
function hand(thread: Thread, name: Pack | Bundle, bytes: Uint8Array): void {
  thread.ask((remote) => remote.hold(name, movedBytes(bytes.slice()))).catch(() => {});
}
