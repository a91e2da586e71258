// About one frame.
const MAX_BUSY_MS = 16;
const ignore = () => {};

/** Runs jobs one at a time, in order. */
export class Queue {
  #last: Promise<unknown> = Promise.resolve();
  #lastPause = 0;

  add<Result>(job: () => Promise<Result>): Promise<Result> {
    const result = this.#last.then(() => this.#pauseIfDue()).then(job);
    // Settles to nothing, so that the queue keeps no result alive.
    this.#last = result.then(ignore, ignore);
    return result;
  }

  /** The engine never waits, so a loop that awaits it would starve events and finalizers. */
  async #pauseIfDue(): Promise<void> {
    if (performance.now() - this.#lastPause < MAX_BUSY_MS) return;
    // A timer would do, but browsers slow those to one a second in a background tab.
    const { port1, port2 } = new MessageChannel();
    await new Promise((resolve) => {
      port1.onmessage = resolve;
      port2.postMessage(null);
    });
    port1.close();
    this.#lastPause = performance.now();
  }
}
