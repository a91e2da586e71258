import { stateOf, Tensor } from "../tensor/tensor.js";
import { Callbacks } from "./callbacks.js";
import { Decoder, heapTensor } from "./decode.js";
import { Encoder } from "./encode.js";
import { type Caller, type CallSettings, type Handle, HeapStorage } from "./handle.js";
import { Loans } from "./loans.js";
import type { CallbackTarget, Channel, Executor, HeapArray, Packet, Reply } from "./packet.js";
import { handleOf } from "./py-object.js";
import { type Job, Queue } from "./queue.js";
import { type Request, snapshot } from "./request.js";

// An aborted call rejects once Python has stopped, so that its `finally` has run; or after this.
const GRACE_MS = 160;
const NO_SETTINGS: CallSettings = {};

/** Turns calls into packets and back, the same on this thread and across a worker's. */
export class Session<Way extends Channel = Channel> implements Caller, CallbackTarget {
  readonly channel: Way;
  readonly collector = new FinalizationRegistry<number>((handle) => this.release(handle));
  readonly loans = new Loans();
  readonly queue: Queue;
  readonly #callbacks = new Callbacks(this, this.loans);

  constructor(connect: (session: Session) => Way, executorCount = 1) {
    this.queue = new Queue(executorCount);
    this.channel = connect(this);
  }

  /** Calls `target`, or its member `name`. The result is a promise if Python's reply is late. */
  call(
    target: Handle | null,
    name: string | null,
    args: unknown[],
    keywords?: object,
    settings = NO_SETTINGS,
  ): unknown {
    const { signal, stream } = settings;
    const isPlain = target && name && !keywords && !signal && !stream;
    const quick = isPlain && this.#callOnTensors(target, name, args);
    if (quick instanceof Promise) return quick.then((late) => this.read(late));
    if (quick) return "text" in quick ? this.read(quick) : heapTensor(this, quick);
    try {
      signal?.throwIfAborted();
      const latest = stream ? { callee: `${target?.id} ${name}`, stream } : undefined;
      return this.#send(this.request(target, name, args, keywords), settings, latest);
    } catch (error) {
      if (this.channel.remote) return Promise.reject(error);
      throw error;
    }
  }

  /** Calls a function of py_src/mstensor/bridge/services.py. */
  service(name: string, ...args: unknown[]): unknown {
    return this.call(null, name, args);
  }

  /** Sets an attribute in each interpreter that holds the object: for a module, in all of a pool. */
  setAttribute(object: object, name: string, value: unknown, settings?: CallSettings): unknown {
    const args = [object, name, value];
    const set = (executor?: Executor) =>
      this.call(null, "set_attribute", args, undefined, { signal: settings?.signal, executor });
    if (!this.channel.remote) return set();
    return (async () => {
      const owners = this.channel.executorsFor([(handleOf(object) as Handle).id]);
      if (owners.length === 1) return set();
      if (this.channel.executorsFor(this.request(null, null, args).handles).length === 1) {
        throw new TypeError(
          `$set: a pool has this module in each worker, and the value for "${name}" lives in one`,
        );
      }
      return (await Promise.all(owners.map(set)))[0];
    })();
  }

  request(target: Handle | null, name: string | null, args: unknown[], keywords?: object): Request {
    const encoder = new Encoder(this);
    const callee = `${target ? encoder.handle(target) : 0},${JSON.stringify(name)}`;
    return encoder.request(`[${callee},${encoder.value(args)},${encoder.value(keywords)}]`);
  }

  read(reply: Packet): unknown {
    return new Decoder(this, reply).read();
  }

  release(handle: number): void {
    this.queue.afterWaiting(() => this.channel.release(handle));
  }

  invoke(callback: number, request: Packet, respond: (reply: Packet) => void): void {
    this.#callbacks.invoke(callback, request, respond);
  }

  forget(callback: number): void {
    this.#callbacks.forget(callback);
  }

  /** Lets go of what these interpreters held, and rejects the calls that wait for them alone. */
  lose(executors: readonly Executor[], reason: unknown): void {
    this.#callbacks.forgetAll(executors);
    this.loans.endAll(executors);
    this.queue.reject(executors, reason);
  }

  #send(request: Request, { signal, executor }: CallSettings, latest: Job["latest"]): unknown {
    const executors = executor ? [executor] : this.channel.executorsFor(request.handles);
    let callbacks: { refusal?: Error }[] = [];
    const job: Job = {
      executors,
      ready: request.ready,
      signal,
      latest,
      start: (chosen) => {
        callbacks = this.#callbacks.hand(request, chosen);
        return this.#start(request, chosen, signal);
      },
    };
    const finish = (reply: Packet) => {
      const decoder = new Decoder(this, reply, signal);
      const refusal = callbacks.find((each) => each.refusal)?.refusal;
      if (!signal?.aborted && !refusal) return decoder.read();
      decoder.discard();
      throw signal?.aborted ? signal.reason : refusal;
    };
    const first = executors[0] as Executor;
    const mustWait = first.remote || request.ready || this.queue.isHeld(job, first);
    if (mustWait) snapshot(request);
    const reply = mustWait ? this.queue.add(job) : this.queue.start(job, first);
    if (!(reply instanceof Promise)) return finish(reply);
    return signal ? withinGrace(reply.then(finish), signal) : reply.then(finish);
  }

  #start(request: Request, executor: Executor, signal?: AbortSignal): Reply {
    const { text, buffers, files } = request;
    if (request.tensors.length === 0) return executor.call({ text, buffers, files }, signal);
    const loans = this.loans.lend(request, executor);
    const end = () => this.loans.finishCall(loans);
    let reply: Reply | undefined;
    try {
      reply = executor.call({ text, buffers, files, loans }, signal);
      return reply;
    } finally {
      if (reply instanceof Promise) reply.then(end, end);
      else end();
    }
  }

  #callOnTensors(target: Handle, name: string, args: unknown[]): Reply | HeapArray | undefined {
    if (target.released || !this.channel.callOnTensors) return undefined;
    const handles: number[] = [];
    for (const arg of args) {
      const storage = arg instanceof Tensor && stateOf(arg).storage;
      if (!(storage instanceof HeapStorage && storage.session === this)) return undefined;
      handles.push(storage.id);
    }
    return this.channel.callOnTensors(target.id, name, handles);
  }
}

/** Applies `next` to a call's result: now, or when it comes. */
export function andThen<T, U>(result: unknown, next: (value: T) => U): U | Promise<U> {
  return result instanceof Promise ? result.then(next) : next(result as T);
}

function withinGrace(result: Promise<unknown>, signal: AbortSignal): Promise<unknown> {
  return new Promise((resolve, reject) => {
    let timer: ReturnType<typeof setTimeout> | undefined;
    const abort = () => {
      timer = setTimeout(() => reject(signal.reason), GRACE_MS);
    };
    if (signal.aborted) abort();
    signal.addEventListener("abort", abort);
    result.then(resolve, reject).finally(() => {
      clearTimeout(timer);
      signal.removeEventListener("abort", abort);
    });
  });
}
