// The worker's side of a call that can be aborted; py_src/mstensor/bridge/interrupts.py is Python's.
import type { PyodideAPI } from "pyodide";
import { signalClock } from "../pyodide-private/signals.js";
import type { Reply } from "../wire/packet.js";
import { type FlagSource, isReadable } from "./flags.js";
import type { Abortable } from "./protocol.js";

const IN_WEBKIT =
  /AppleWebKit/.test(navigator.userAgent) && !/Chrom(e|ium)\//.test(navigator.userAgent);

// Not SIGINT, which would raise in whichever call is running.
const SIGUSR2 = 12;
// Reading a flag takes a few milliseconds.
const POLL_MS = 150;
// Python may not have been at a place where it can raise.
const RETRY_MS = 2;
// A call that took this long to arrive has waited behind something.
const LATE_MS = 20;
// Python asks us more rarely the longer its turns have been quick, and at once after slow ones.
const MOST_TURNS = 150;
const SLOW_MS = 2;

export class Interrupts {
  readonly #pyodide: PyodideAPI;
  readonly #controllers = new Map<number, AbortController>();
  readonly #flags = new WeakMap<AbortSignal, FlagSource | undefined>();
  readonly #watching: object;
  /** WebKit ends a worker only in JavaScript, which any buffer makes Python enter. */
  readonly #idle = IN_WEBKIT ? new Int32Array(1) : undefined;
  #wait = POLL_MS;
  #polledAt = 0;
  #turns = 0;

  constructor(pyodide: PyodideAPI) {
    this.#pyodide = pyodide;
    const setClock = signalClock(pyodide);
    let askedAt = 0;
    const get = () => {
      // A fifth of the cost of `performance.now`, though it may be set back.
      const now = Date.now();
      this.#turns = now - askedAt > SLOW_MS ? 0 : Math.min(this.#turns + 0.5, MOST_TURNS);
      askedAt = now;
      setClock(this.#turns);
      if (Math.abs(now - this.#polledAt) < this.#wait) return 0;
      this.#polledAt = now;
      return SIGUSR2;
    };
    this.#watching = Object.defineProperty({}, 0, { get, set() {} });
    this.#watch(false);
  }

  /** Starts a call. Python looks for an abort only while one that can have it is running. */
  run(id: number, abortable: Abortable | undefined, call: (signal?: AbortSignal) => Reply): Reply {
    if (!abortable) return this.#controllers.size ? this.#unwatched(call) : call();
    const { flag, sentAt, isAborted } = abortable;
    const controller = new AbortController();
    if (isAborted || (flag && Date.now() - sentAt > LATE_MS && !isReadable(flag))) {
      controller.abort();
    }
    if (this.#controllers.size === 0) this.#polledAt = Date.now();
    this.#controllers.set(id, controller);
    this.#flags.set(controller.signal, flag);
    this.#watch(true);
    const end = () => {
      this.#controllers.delete(id);
      this.#wait = POLL_MS;
      this.#watch(this.#controllers.size > 0);
    };
    let reply: Reply | undefined;
    try {
      reply = call(controller.signal);
      return reply;
    } finally {
      if (reply instanceof Promise) reply.then(end, end);
      else end();
    }
  }

  abort(id: number): void {
    this.#controllers.get(id)?.abort();
  }

  poll(signal: AbortSignal): boolean {
    const flag = this.#flags.get(signal);
    if (!flag || isReadable(flag)) return false;
    this.#wait = RETRY_MS;
    return true;
  }

  #unwatched(call: () => Reply): Reply {
    this.#watch(false);
    try {
      return call();
    } finally {
      this.#watch(this.#controllers.size > 0);
    }
  }

  #watch(isOn: boolean): void {
    this.#turns = 0;
    this.#pyodide.setInterruptBuffer((isOn ? this.#watching : this.#idle) as Int32Array);
  }
}
