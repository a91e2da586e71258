// A built module, which is imported in the app's worker when it is first used.
import type { WorkerRuntime } from "../runtime/types.js";
import type { PyObject } from "../wire/py-object.js";
import { checkFit, type Description } from "./description.js";
import { type AppOptions, Settings } from "./options.js";
import { RunningApp } from "./running.js";

/** A call that waits for the import. */
export interface Waiter {
  /** With the option `latest`: its function, when its view was made, and when it was. */
  latest?: { name: string; stream: number; made: number };
  run(module: PyObject): void;
  fail(error: unknown): void;
}

interface Import {
  app: RunningApp;
  description: Description;
  done: Promise<WorkerRuntime>;
  module?: PyObject;
}

const settings = new Settings();
let running: RunningApp | undefined;

export function configure(options: AppOptions, subject = "configure"): void {
  settings.add(options, subject, running?.hasEnded === false);
}

export class BuiltModule {
  /** In the order of their calls. */
  readonly waiting = new Set<Waiter>();
  /** A development server replaces it when a file is saved. */
  description: Description;
  readonly #isEdited: boolean;
  #import: Import | undefined;

  constructor(description: Description, isEdited: boolean) {
    this.description = description;
    this.#isEdited = isEdited;
  }

  /** Python's module, if its latest version has been imported. */
  get imported(): PyObject | undefined {
    return this.#current()?.module;
  }

  /** Imports it, and then runs the calls that wait. After a failure, it tries again. */
  async start(): Promise<WorkerRuntime> {
    const current = this.#current();
    if (current) return current.done;
    const { description } = this;
    const last = this.#import;
    const next = { description } as Import;
    const check = () => checkFit(description, next.app?.othersThan(this) ?? [], this.#isEdited);
    const run = async () => {
      check();
      if (running?.hasEnded !== false) running = new RunningApp(this, description, settings.take());
      next.app = running;
      this.#import = next;
      await last?.done.catch(() => {});
      last?.module?.$dispose();
      const runtime = await next.app.add(this, description, check);
      return [runtime, await runtime.import(description.name)] as const;
    };
    next.done = run().then(
      ([runtime, module]) => {
        next.module = module;
        if (this.#import === next) this.#serve((waiter) => waiter.run(module));
        return runtime;
      },
      (error) => {
        if (this.#import === next || !next.app) {
          this.#import = undefined;
          this.#serve((waiter) => waiter.fail(error));
        }
        throw error;
      },
    );
    return next.done;
  }

  /** Lets the handle go. The next call gets another. */
  dispose(): void {
    if (!this.#import?.module) return;
    this.#import.module.$dispose();
    this.#import = undefined;
  }

  #current(): Import | undefined {
    const last = this.#import;
    return last?.description === this.description && !last.app.hasEnded ? last : undefined;
  }

  #serve(serve: (waiter: Waiter) => void): void {
    const waiters = [...this.waiting];
    this.waiting.clear();
    waiters.forEach(serve);
  }
}
