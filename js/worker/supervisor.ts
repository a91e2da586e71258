import type { Bundle } from "../assets/locate.js";
import type { Pack } from "../assets/packs.js";
import type { Parts } from "../assets/parts.js";
import { RuntimeCrashedError } from "../errors.js";
import type { Listener, Stream } from "../python/output.js";
import { recycle } from "../tensor/spares.js";
import type { Executor, Packet } from "../wire/packet.js";
import type { Session } from "../wire/session.js";
import { snapshotInBackground } from "./background.js";
import type { Flag } from "./flags.js";
import {
  copied,
  moved,
  movedBytes,
  type News,
  type SetupTarget,
  type WorkerOptions,
} from "./protocol.js";
import { Thread } from "./thread.js";

// A module counts as hung once it has taken this much longer than the first time.
const HUNG = { times: 5, plusMs: 5000 };

export interface WorkerSetup {
  supply: Parts;
  options: Promise<Omit<WorkerOptions, "firstHandle" | "heard">>;
  listeners: Record<Stream, Listener | undefined>;
  /** Runs in each new worker, before any call. */
  prepare(target: SetupTarget): Promise<void>;
}

/** What a worker needs of its pool. */
interface Membership {
  /** The start of a fresh range of handles. */
  firstHandle(): number;
  /** The worker has lost its calls, and all that Python held. */
  onLoss(reason: Error): void;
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
  /** What the next message waits for, so that none overtakes another. */
  turn: Promise<unknown>;
  /** The calls that have been sent, and have neither ended nor come to an `await`. */
  occupying: Set<number>;
  /** Resolves if the start is cancelled on its way. */
  cancelled: Promise<void>;
  cancel(): void;
}

/** Python in a worker, which is replaced when it is cancelled or crashes. */
export class Supervisor implements Executor {
  readonly remote = true;
  /** By handle. */
  readonly modules = new Map<number, Reload>();
  readonly #session: Session;
  readonly #setup: WorkerSetup;
  readonly #pool: Membership;
  /** Rejects the calls that wait for a start. */
  readonly #waiting = new Set<(reason: Error) => void>();
  #current: Generation | undefined;
  #calls = 0;
  #ending: Error | undefined;

  constructor(session: Session, setup: WorkerSetup, pool: Membership) {
    this.#session = session;
    this.#setup = setup;
    this.#pool = pool;
  }

  /** Neither running nor starting. */
  get isDown(): boolean {
    return this.#current?.thread.ended !== false;
  }

  get isBusy(): boolean {
    return this.isDown || !this.#current?.isReady || this.#current.occupying.size > 0;
  }

  ready(): Promise<void> {
    return this.#ending ? Promise.reject(this.#ending) : this.#generation().ready;
  }

  async call(request: Packet, signal?: AbortSignal): Promise<Packet> {
    if (this.#ending) throw this.#ending;
    const generation = this.#generation();
    const id = ++this.#calls;
    generation.occupying.add(id);
    try {
      const reply = await (signal
        ? this.#abortableCall(generation, id, moved(request), signal)
        : this.#ask((remote) => remote.call(moved(request), id)));
      this.#hear(reply.news);
      return reply;
    } finally {
      generation.occupying.delete(id);
    }
  }

  install(bundle: Bundle): Promise<void> {
    return this.#ask((remote) => remote.install(bundle));
  }

  heapBytes(): Promise<number> {
    return this.#ask((remote) => remote.heapBytes());
  }

  /** Gives the worker a pack that has reached the page. */
  hold(name: Pack | Bundle, bytes: Uint8Array): void {
    if (this.#current) hand(this.#current.thread, name, bytes);
  }

  release(handle: number): void {
    this.modules.delete(handle);
    this.#tell((remote) => remote.release(handle).then((news) => this.#hear(news)));
  }

  settleLoan(loan: number): void {
    this.#tell((remote) => remote.settleLoan(loan));
  }

  restart(reason: Error): Promise<void> {
    // A worker that is still starting has run no call, so it may go on.
    const current = this.#current;
    if (current?.isReady) current.thread.end(reason);
    else current?.cancel();
    this.#drop(reason);
    return this.ready();
  }

  terminate(reason: Error, afterwards: Error): void {
    this.#ending = afterwards;
    this.#current?.thread.end(reason);
    this.#drop(reason);
    this.modules.clear();
  }

  #drop(reason: Error): void {
    for (const reject of this.#waiting) reject(reason);
    this.#waiting.clear();
    this.#pool.onLoss(reason);
  }

  /** A busy worker sees the flag go, and an idle one gets the message. */
  async #abortableCall(generation: Generation, id: number, request: Packet, signal: AbortSignal) {
    const { flags } = generation.thread;
    let flag: Flag | undefined;
    generation.turn = generation.turn.then(async () => (flag = await flags.take()));
    const abort = () => {
      if (flag) flags.remove(flag);
      this.#tell((remote) => remote.abort(id));
    };
    signal.addEventListener("abort", abort);
    try {
      return await this.#ask((remote) =>
        remote.call(request, id, {
          flag: flag?.source,
          sentAt: Date.now(),
          isAborted: signal.aborted,
        }),
      );
    } finally {
      signal.removeEventListener("abort", abort);
      if (flag) flags.giveBack(flag);
    }
  }

  #hear(news: News | undefined): void {
    if (!news) return;
    const { loans } = this.#session;
    for (const each of news.loans) {
      if ("after" in each) loans.merge(each.id, each.before, each.after);
      else if (each.isKept) loans.keep(each.id);
      else loans.end(each.id);
    }
    recycle(news.spares);
  }

  /** For what matters only to the worker that is running now. */
  #tell(request: Request<unknown>): void {
    const current = this.#current;
    current?.turn.then(() => current.thread.ask(request)).catch(() => {});
  }

  #ask<T>(request: Request<T>): Promise<T> {
    if (this.#ending) return Promise.reject(this.#ending);
    const generation = this.#generation();
    return new Promise((resolve, reject) => {
      this.#waiting.add(reject);
      generation.turn.then(
        () => this.#waiting.delete(reject) && resolve(generation.thread.ask(request)),
        (error) => this.#waiting.delete(reject) && reject(error),
      );
    });
  }

  #generation(): Generation {
    if (!this.isDown) return this.#current as Generation;
    const generation = { isReady: false, occupying: new Set() } as Generation;
    generation.cancelled = new Promise((resolve) => (generation.cancel = resolve));
    generation.turn = generation.ready = this.#start(generation);
    generation.ready.then(
      () => this.#session.queue.advance(),
      (error) => {
        generation.thread.end(error);
        if (this.#current === generation) this.#drop(error);
      },
    );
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
      if (generation.isReady) this.restart(error).catch(() => {});
      else {
        thread.end(error);
        this.#drop(error);
      }
    };
    const thread: Thread = new Thread(supply, {
      invoke: (callback, request) =>
        new Promise((resolve) => {
          if (thread.ended) return;
          this.#session.invoke(callback, request, (reply) => resolve(moved(reply)));
        }),
      forget: (callback) => this.#session.forget(callback),
      awaits: (id) => {
        generation.occupying.delete(id);
        this.#session.queue.advance();
      },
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
      firstHandle: this.#pool.firstHandle(),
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
