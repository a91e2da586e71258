import { classOf } from "../describe.js";
import { PythonError } from "../errors.js";
import { stateOf, Tensor } from "../tensor/tensor.js";
import { Decoder, heapTensor } from "./decode.js";
import { type Callback, Encoder, type Sender } from "./encode.js";
import { type Handle, HeapStorage } from "./handle.js";
import type { CallbackTarget, Channel, HeapArray, Packet, Reply } from "./packet.js";

/** Turns calls into packets and back, the same on this thread and across a worker's. */
export class Session<Way extends Channel = Channel> implements Sender, CallbackTarget {
  readonly channel: Way;
  readonly collector: FinalizationRegistry<number>;
  readonly callbacks = new Map<number, Callback>();
  nextCallbackId = 1;

  constructor(connect: (target: CallbackTarget) => Way) {
    this.channel = connect(this);
    this.collector = new FinalizationRegistry((handle) => this.channel.release(handle));
  }

  /** Calls `target`, or its member `name`. The result is a promise if Python's reply is late. */
  call(target: Handle | null, name: string | null, args: unknown[], keywords?: object): unknown {
    let reply: Reply | HeapArray;
    try {
      reply =
        (target && name && !keywords && this.#callOnTensors(target, name, args)) ||
        this.#send(this.request(target, name, args, keywords));
    } catch (error) {
      if (this.channel.remote) return Promise.reject(error);
      throw error;
    }
    if (reply instanceof Promise) return reply.then((late) => this.read(late));
    return "text" in reply ? this.read(reply) : heapTensor(this, reply);
  }

  /** Calls a function of py_src/mstensor/bridge/services.py. */
  service(name: string, ...args: unknown[]): unknown {
    return this.call(null, name, args);
  }

  request(target: Handle | null, name: string | null, args: unknown[], keywords?: object): Packet {
    const encoder = new Encoder(this);
    const callee = `${target ? encoder.handle(target) : 0},${JSON.stringify(name)}`;
    return encoder.packet(
      `[${callee},${encoder.value(args)},${encoder.value(keywords)}]`,
      !this.channel.remote,
    );
  }

  read(reply: Packet): unknown {
    return new Decoder(this, reply).read();
  }

  invoke(callback: number, request: Packet, respond: (reply: Packet) => void): void {
    const decoder = new Decoder(this, request);
    const settle = (outcome: () => unknown) => {
      try {
        respond(this.#reply(outcome));
      } finally {
        for (const lent of decoder.made) if (lent instanceof Tensor) lent.dispose();
      }
    };
    const fail = (error: unknown) =>
      settle(() => {
        throw error;
      });
    let result: unknown;
    try {
      result = (this.callbacks.get(callback) as Callback)(...(decoder.read() as unknown[]));
    } catch (error) {
      fail(error);
      return;
    }
    if (typeof (result as PromiseLike<unknown> | undefined)?.then === "function") {
      Promise.resolve(result).then((value) => settle(() => value), fail);
    } else settle(() => result);
  }

  forget(callback: number): void {
    this.callbacks.delete(callback);
  }

  #send(request: Packet): Reply {
    const { end } = request;
    if (!end) return this.channel.call(request);
    let reply: Reply | undefined;
    try {
      reply = this.channel.call(request);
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

  #reply(outcome: () => unknown): Packet {
    try {
      const encoder = new Encoder(this);
      return encoder.packet(`[null,${encoder.value(outcome())}]`);
    } catch (error) {
      return new Encoder(this).packet(`[${JSON.stringify(failureText(error))},null]`);
    }
  }
}

/** Applies `next` to a call's result: now, or when it comes. */
export function andThen<T, U>(result: unknown, next: (value: T) => U): U | Promise<U> {
  return result instanceof Promise ? result.then(next) : next(result as T);
}

function failureText(error: unknown): string {
  if (error instanceof PythonError) {
    return error.type === "JavaScriptError" ? error.message : `${error.type}: ${error.message}`;
  }
  const isError = error instanceof Error || /^(Error|DOMException)$/.test(classOf(error));
  const isPlain = typeof error === "object" && error !== null && !isError;
  return isPlain ? `${(error as { message?: unknown }).message ?? "an object"}` : String(error);
}
