// A call that waits for the worker's start gets its arguments as they were when it was made.
import { classOf } from "../describe.js";
import { type Bytes, isArrayBuffer, isDetached, sameBytes, viewBytes } from "../tensor/bytes.js";
import { stateOf, Tensor } from "../tensor/tensor.js";
import { handleOf } from "../wire/py-object.js";

export class HeldArguments {
  /** One that has not changed is passed itself, so that Python's writes reach it. */
  readonly take: () => unknown[];
  readonly #held = new Map<object, () => unknown>();
  readonly #frames: { close(): void }[] = [];

  constructor(args: unknown[]) {
    this.take = this.#hold(args) as () => unknown[];
  }

  release(): void {
    for (const frame of this.#frames.splice(0)) frame.close();
  }

  #hold(value: unknown): () => unknown {
    if (typeof value !== "object" || value === null || handleOf(value)) return () => value;
    if (!this.#held.has(value)) {
      // A container that holds itself is passed on as it is, and refused there.
      this.#held.set(value, () => value);
      this.#held.set(value, this.#holdObject(value));
    }
    return this.#held.get(value) as () => unknown;
  }

  #holdObject(value: object): () => unknown {
    const kind = classOf(value);
    if (Array.isArray(value)) {
      const items = Array.from(value, (item) => this.#hold(item));
      return () => items.map((take) => take());
    }
    const prototype = Object.getPrototypeOf(value);
    if (kind === "Object" && !(prototype && Object.getPrototypeOf(prototype))) {
      const entries = Object.entries(value).map(([key, item]) => [key, this.#hold(item)] as const);
      return () => Object.fromEntries(entries.map(([key, take]) => [key, take()]));
    }
    if (kind === "VideoFrame" || kind === "ImageBitmap") {
      const frame = structuredClone(value as VideoFrame);
      this.#frames.push(frame);
      return () => frame;
    }
    if (value instanceof Tensor) {
      const copy = value.clone();
      return () => (stateOf(value).storage && copy.equals(value) ? value : copy);
    }
    const source = kind === "ImageData" ? (value as ImageData).data : (value as Bytes);
    if (!(ArrayBuffer.isView(source) || isArrayBuffer(source)) || isDetached(source)) {
      return () => value;
    }
    const bytes = viewBytes(source).slice();
    const isUnchanged = () => !isDetached(source) && sameBytes(viewBytes(source), bytes);
    return () => (isUnchanged() ? value : like(value, bytes.buffer));
  }
}

/** An ImageData, a view or a buffer, as `value` is. */
function like(value: object, buffer: ArrayBuffer): object {
  if (classOf(value) === "ImageData") {
    const { data, width, height } = value as ImageData;
    return new ImageData(like(data, buffer) as ImageDataArray, width, height, value as ImageData);
  }
  const View = value.constructor as new (buffer: ArrayBuffer) => object;
  return ArrayBuffer.isView(value) ? new View(buffer) : buffer;
}
