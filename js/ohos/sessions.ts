import type { InferenceSession } from "onnxruntime-web";
import type { Queue } from "./queue.js";
import type { Plan } from "./translator.js";

const FIRST_CAPACITY = 4;
const MAX_CAPACITY = 64;
// Of the engine's 4 GB. A session takes about twice its weights.
const MAX_WEIGHT_BYTES = 2 ** 30;

/** A plan's place in the pool. It must not lead to the plan, which could then never be collected. */
interface Slot {
  readonly weightBytes: number;
  session?: InferenceSession;
}

/**
 * The engine's sessions, whose memory the garbage collector cannot see. Programs never dispose of
 * a model, so the least recently used are released, and built again from their plans when needed.
 */
export class SessionPool {
  readonly #create: (plan: Plan) => Promise<InferenceSession>;
  readonly #collector: FinalizationRegistry<Slot>;
  readonly #slots = new WeakMap<Plan, Slot>();
  /** From the least recently used. */
  readonly #live = new Set<Slot>();
  #capacity = FIRST_CAPACITY;

  constructor(queue: Queue, create: (plan: Plan) => Promise<InferenceSession>) {
    this.#create = create;
    this.#collector = new FinalizationRegistry((slot) => {
      if (slot.session) queue.add(() => this.#release(slot));
    });
  }

  /** The session is valid until the end of the queue's job that asks for it. */
  async get(plan: Plan): Promise<InferenceSession> {
    let slot = this.#slots.get(plan);
    if (!slot?.session) {
      // A released session was still wanted: the program uses more models than the pool holds.
      if (slot) this.#capacity = Math.min(this.#capacity + 1, MAX_CAPACITY);
      slot ??= { weightBytes: weigh(plan) };
      await this.#makeRoom(slot.weightBytes);
      slot.session = await this.#create(plan);
      if (!this.#slots.has(plan)) this.#collector.register(plan, slot);
      this.#slots.set(plan, slot);
    }
    this.#live.delete(slot);
    this.#live.add(slot);
    return slot.session;
  }

  async #makeRoom(weightBytes: number): Promise<void> {
    for (const oldest of this.#live) {
      const total = [...this.#live].reduce((sum, slot) => sum + slot.weightBytes, weightBytes);
      if (this.#live.size < this.#capacity && total <= MAX_WEIGHT_BYTES) return;
      await this.#release(oldest);
    }
  }

  async #release(slot: Slot): Promise<void> {
    const { session } = slot;
    slot.session = undefined;
    this.#live.delete(slot);
    await session?.release();
  }
}

function weigh({ file, onnx, weights }: Plan): number {
  return [file, onnx, ...weights].reduce((sum, part) => sum + part.byteLength, 0);
}
