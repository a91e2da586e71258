import { describe } from "../describe.js";
import { DISPOSE } from "../disposal.js";
import type { MSTensor } from "../tensor/tensor.js";
import type { Session } from "../wire/session.js";
import { Data } from "./data.js";
import { asTizen, disposed, typeMismatch } from "./exceptions.js";
import type { Axes, TensorsData, TensorsInfo, TensorType } from "./types.js";
import { toLong, toLongs, toNullableString } from "./webidl.js";

/** What py_src/mstensor/bridge/tizen.py makes a TensorsInfo from. Replaced, never changed. */
type Entries = readonly unknown[];

/** Holds no Python object: Tizen's programs read `data.tensorsInfo` and never dispose of it. */
export class Info implements TensorsInfo {
  readonly #session: Session;
  #entries: Entries | undefined = [];

  constructor(session: Session) {
    this.#session = session;
  }

  get count(): number {
    return this.#live().length;
  }

  addTensorInfo(name: string | null, type: TensorType, dimensions: Axes): number {
    this.#change(
      "add_tensor_info",
      toNullableString(name),
      toNullableString(type),
      toLongs(dimensions, "dimensions"),
    );
    return this.count - 1;
  }

  addTensorInfoLike(tensor: MSTensor): number {
    this.#entries = this.#call<Entries>("with_tensor", tensor);
    return this.count - 1;
  }

  getDimensions(index: number): number[] {
    return this.#call("ask", "get_dimensions", toLong(index));
  }

  setDimensions(index: number, dimensions: Axes): void {
    this.#change("set_dimensions", toLong(index), toLongs(dimensions, "dimensions"));
  }

  getTensorName(index: number): string {
    return this.#call("ask", "get_tensor_name", toLong(index));
  }

  setTensorName(index: number, name: string | null): void {
    this.#change("set_tensor_name", toLong(index), toNullableString(name));
  }

  getTensorType(index: number): TensorType {
    return this.#call("ask", "get_tensor_type", toLong(index));
  }

  setTensorType(index: number, type: TensorType): void {
    this.#change("set_tensor_type", toLong(index), toNullableString(type));
  }

  getTensorSize(index: number): number {
    return this.#call("ask", "get_tensor_size", toLong(index));
  }

  getTensorsData(): TensorsData {
    return new Data(this.#call("ask", "get_tensors_data"), this.clone());
  }

  clone(): TensorsInfo {
    // The runtime's own subclass, so that a copy is an instance of `ml.TensorsInfo` too.
    const copy = new (this.constructor as typeof Info)(this.#session);
    copy.#entries = this.#live();
    return copy;
  }

  equals(other: TensorsInfo): boolean {
    if (other instanceof Info) return this.#call("equal", other.#live());
    throw typeMismatch(`TensorsInfo: expected another TensorsInfo, got ${describe(other)}`);
  }

  dispose(): void {
    this.#entries = undefined;
  }

  [DISPOSE](): void {
    this.dispose();
  }

  #live(): Entries {
    return this.#entries ?? disposed("TensorsInfo");
  }

  #change(method: string, ...args: unknown[]): void {
    this.#entries = this.#call<Entries>("changed", method, ...args);
  }

  #call<Result>(service: string, ...args: unknown[]): Result {
    return asTizen(() => this.#session.service(`bridge.tizen.${service}`, this.#live(), ...args));
  }
}
