// JavaScript functions that Python holds; py_src/mstensor/bridge/callbacks.py is the other side.
import { classOf } from "../describe.js";
import { PythonError } from "../errors.js";
import { Tensor } from "../tensor/tensor.js";
import { Decoder } from "./decode.js";
import { Encoder } from "./encode.js";
import type { Caller } from "./handle.js";
import type { Loans } from "./loans.js";
import type { Executor, Packet } from "./packet.js";
import { type Callback, type Request, snapshot } from "./request.js";

interface Held {
  readonly callback: Callback;
  readonly holder: Executor;
  /** A write of its was refused, and Python does not wait to hear so. */
  refusal?: Error;
}

export class Callbacks {
  readonly #session: Caller;
  readonly #loans: Loans;
  readonly #held = new Map<number, Held>();

  constructor(session: Caller, loans: Loans) {
    this.#session = session;
    this.#loans = loans;
  }

  /** Keeps a request's functions until `holder` forgets them. */
  hand(request: Request, holder: Executor): Held[] {
    return request.callbacks.map(([id, callback]) => {
      const held = { callback, holder };
      this.#held.set(id, held);
      return held;
    });
  }

  forget(id: number): void {
    this.#held.delete(id);
  }

  forgetAll(holders: readonly Executor[]): void {
    for (const [id, { holder }] of this.#held) if (holders.includes(holder)) this.#held.delete(id);
  }

  invoke(id: number, request: Packet, respond: (reply: Packet) => void): void {
    const held = this.#held.get(id) as Held;
    const decoder = new Decoder(this.#session, request);
    const settle = (outcome: () => unknown) => {
      const send = (reply: Request) => {
        try {
          respond(this.#handed(reply, held.holder));
        } finally {
          for (const lent of decoder.made) if (lent instanceof Tensor) lent.dispose();
        }
      };
      const writes = decoder.writes();
      const refuse = (error: unknown) => this.#reply(held, failureText(error), null, writes);
      let reply: Request;
      try {
        reply = this.#reply(held, null, outcome(), writes);
      } catch (error) {
        held.refusal ??= decoder.unheardRefusal();
        reply = refuse(error);
      }
      if (!reply.ready) send(reply);
      else reply.ready.then(() => reply, refuse).then(send);
    };
    const fail = (error: unknown) =>
      settle(() => {
        throw error;
      });
    let result: unknown;
    try {
      result = held.callback(...(decoder.read() as unknown[]));
    } catch (error) {
      fail(error);
      return;
    }
    if (typeof (result as PromiseLike<unknown> | undefined)?.then === "function") {
      Promise.resolve(result).then((value) => settle(() => value), fail);
    } else settle(() => result);
  }

  #reply({ holder }: Held, failure: string | null, result: unknown, writes: unknown): Request {
    const encoder = new Encoder(this.#session);
    const parts = [failure, result, writes].map((part) => encoder.value(part));
    const reply = encoder.request(`[${parts}]`);
    if (
      reply.handles.length &&
      !this.#session.channel.executorsFor(reply.handles).includes(holder)
    ) {
      throw new TypeError("a callback returned a Python object that lives in another worker");
    }
    if (holder.remote || reply.ready) snapshot(reply);
    return reply;
  }

  #handed(reply: Request, holder: Executor): Packet {
    this.hand(reply, holder);
    const { text, buffers, files } = reply;
    return { text, buffers, files, loans: this.#loans.lend(reply, holder, true) };
  }
}

function failureText(error: unknown): string {
  if (error instanceof PythonError) {
    return error.type === "JavaScriptError" ? error.message : `${error.type}: ${error.message}`;
  }
  const isError = error instanceof Error || /^(Error|DOMException)$/.test(classOf(error));
  const isPlain = typeof error === "object" && error !== null && !isError;
  return isPlain ? `${(error as { message?: unknown }).message ?? "an object"}` : String(error);
}
