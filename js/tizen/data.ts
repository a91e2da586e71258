import { DISPOSE } from "../disposal.js";
import { elementType } from "../tensor/dtypes.js";
import type { MSTensor } from "../tensor/tensor.js";
import type { PyObject } from "../wire/py-object.js";
import { asTizen, disposed } from "./exceptions.js";
import type { Axes, TensorRawData, TensorsData, TensorsInfo, Values } from "./types.js";
import { toLong, toLongs } from "./webidl.js";

type Region = Omit<TensorRawData, "data"> & { data: MSTensor };

const bounds = (location?: Axes, size?: Axes) => [
  toLongs(location, "location"),
  toLongs(size, "size"),
];

/** A handle on a Python TensorsData. */
export class Data implements TensorsData {
  #state: { python: PyObject; info: TensorsInfo } | undefined;

  constructor(python: PyObject, info: TensorsInfo) {
    this.#state = { python, info };
  }

  get count(): number {
    return this.#live().info.count;
  }

  get tensorsInfo(): TensorsInfo {
    return this.#live().info.clone();
  }

  getTensorRawData(index: number, location?: Axes, size?: Axes): TensorRawData {
    const region = this.#call<Region>(
      "get_tensor_raw_data",
      toLong(index),
      ...bounds(location, size),
    );
    try {
      const data = new (elementType(region.data.dtype).array)(region.data.getData());
      return Object.freeze({ ...region, data }) as TensorRawData;
    } finally {
      region.data.dispose();
    }
  }

  setTensorRawData(index: number, buffer: Values, location?: Axes, size?: Axes): void {
    this.#call("set_tensor_raw_data", toLong(index), buffer, ...bounds(location, size));
  }

  getTensor(index: number): MSTensor {
    return this.#call("get_tensor", toLong(index));
  }

  setTensor(index: number, tensor: MSTensor): void {
    this.#call("set_tensor", toLong(index), tensor);
  }

  dispose(): void {
    this.#state?.python.$dispose();
    this.#state = undefined;
  }

  [DISPOSE](): void {
    this.dispose();
  }

  #live() {
    return this.#state ?? disposed("TensorsData");
  }

  #call<Result>(method: string, ...args: unknown[]): Result {
    return asTizen(() => this.#live().python[method](...args));
  }
}
