// Calls wait here, and not in a worker's messages, for as long as they may still be dropped or
// could go to another worker.
import type { Executor, Packet, Reply } from "./packet.js";

export interface Job {
  /** The interpreters that can run it. */
  readonly executors: readonly Executor[];
  /** Its arguments are still being read. */
  readonly ready?: Promise<unknown>;
  readonly signal?: AbortSignal;
  readonly latest?: Latest;
  start(executor: Executor): Reply;
}

/** What a call with the option `latest` needs to find the one that it replaces. */
export interface Latest {
  /** Names the object and its function. */
  readonly callee: string;
  /** The `tick` at which `$with` set the option. */
  readonly stream: number;
}

interface Waiting {
  readonly job: Job;
  readonly made: number;
  isReady: boolean;
  settle(outcome: () => Reply): void;
}

let ticks = 0;

/** A number that tells what happened first. */
export const tick = (): number => ++ticks;

/** Starts calls in the order in which they were made, each on an interpreter that is free. */
export class Queue {
  readonly #waiting = new Set<Waiting>();
  readonly #running = new Map<Executor, { jobs: Set<Job>; lastStart: number }>();
  readonly #later: { made: number; action(): void }[] = [];
  readonly #executorCount: number;

  constructor(executorCount: number) {
    this.#executorCount = executorCount;
  }

  add(job: Job): Promise<Packet> {
    return new Promise((resolve, reject) => {
      const { signal, latest, ready } = job;
      const refuse = (reason: unknown) => {
        this.#reject(waiting, reason);
        this.advance();
      };
      const abort = () => refuse(signal?.reason);
      const waiting: Waiting = {
        job,
        made: tick(),
        isReady: !ready,
        settle(outcome) {
          signal?.removeEventListener("abort", abort);
          try {
            resolve(outcome());
          } catch (error) {
            reject(error);
          }
        },
      };
      if (latest) this.#replace(latest);
      signal?.addEventListener("abort", abort);
      this.#waiting.add(waiting);
      ready?.then(() => {
        waiting.isReady = true;
        this.advance();
      }, refuse);
      this.advance();
    });
  }

  /** Starts a job at once, and counts it until it settles. */
  start(job: Job, executor: Executor): Reply {
    const reply = job.start(executor);
    if (!(reply instanceof Promise)) return reply;
    const running = this.#runningOn(executor);
    running.jobs.add(job);
    running.lastStart = tick();
    const finish = () => {
      running.jobs.delete(job);
      this.advance();
    };
    reply.then(finish, finish);
    return reply;
  }

  /** Whether `job` must wait for an earlier call of its function, which is awaiting something. */
  isHeld({ latest }: Job, executor: Executor): boolean {
    if (!latest) return false;
    return [...this.#runningOn(executor).jobs].some((job) => job.latest?.callee === latest.callee);
  }

  /** Does `action` once the calls that wait now have started or been dropped. */
  afterWaiting(action: () => void): void {
    if (this.#waiting.size) this.#later.push({ made: tick(), action });
    else action();
  }

  /** Rejects the calls that can run only on these. */
  reject(executors: readonly Executor[], reason: unknown): void {
    for (const waiting of this.#waiting) {
      const isStranded = waiting.job.executors.every((each) => executors.includes(each));
      if (isStranded) this.#reject(waiting, reason);
    }
    this.advance();
  }

  /** Starts whatever can start. */
  advance(): void {
    // Those for which an earlier call waits.
    const reserved = new Set<Executor>();
    for (const waiting of this.#waiting) {
      const { job } = waiting;
      // The call that holds this one may be awaiting a later one, which must then get past.
      const open = job.executors.filter(
        (each) => !reserved.has(each) && (each.isBusy || !this.isHeld(job, each)),
      );
      // A call that nothing can drop or move may as well wait in the worker, which saves a trip.
      const mustBeFree = job.signal || job.latest || job.executors.length > 1;
      const able = mustBeFree ? open.filter((each) => !each.isBusy) : open;
      if (waiting.isReady && able.length) {
        this.#waiting.delete(waiting);
        waiting.settle(() => this.start(job, this.#leastUsed(able)));
        continue;
      }
      for (const each of open) reserved.add(each);
      if (reserved.size >= this.#executorCount) break;
    }
    const [first] = this.#waiting;
    while ((this.#later[0]?.made ?? Infinity) < (first?.made ?? Infinity)) {
      this.#later.shift()?.action();
    }
  }

  /**
   * Two views that are kept, as for two cameras, leave each other's calls alone. One that was made
   * after the waiting call is a `$with` inside the loop.
   */
  #replace({ callee, stream }: Latest): void {
    for (const waiting of this.#waiting) {
      const { latest } = waiting.job;
      if (latest?.callee === callee && (latest.stream === stream || waiting.made < stream)) {
        this.#reject(waiting, new DOMException("a newer call replaced this one", "AbortError"));
      }
    }
  }

  #reject(waiting: Waiting, reason: unknown): void {
    if (this.#waiting.delete(waiting)) waiting.settle(() => Promise.reject(reason));
  }

  /** Equals take turns, so that objects made one after another live in different workers. */
  #leastUsed(executors: readonly Executor[]): Executor {
    return executors.reduce((best, each) => {
      const [a, b] = [this.#runningOn(best), this.#runningOn(each)];
      return (b.jobs.size - a.jobs.size || b.lastStart - a.lastStart) < 0 ? each : best;
    });
  }

  #runningOn(executor: Executor) {
    const running = this.#running.get(executor) ?? { jobs: new Set<Job>(), lastStart: 0 };
    this.#running.set(executor, running);
    return running;
  }
}
