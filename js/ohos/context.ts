import { describe } from "../describe.js";
import { type NNRTDeviceType, PerformanceMode, Priority, ThreadAffinityMode } from "./enums.js";
import { BusinessError, Code } from "./faults.js";

/** Checked as on a device, but every model runs on the CPU, in float32. */
export interface Context {
  /** "cpu", and "nnrt" beside it if you like. By default "cpu". */
  target?: string[];
  cpu?: CpuDevice;
  nnrt?: NNRTDevice;
}

export interface CpuDevice {
  threadNum?: number;
  threadAffinityMode?: ThreadAffinityMode;
  threadAffinityCoreList?: number[];
  precisionMode?: string;
}

export interface NNRTDevice {
  deviceID?: bigint;
  performanceMode?: PerformanceMode;
  priority?: Priority;
  extensions?: Extension[];
}

export interface Extension {
  name: string;
  value: ArrayBuffer;
}

export interface NNRTDeviceDescription {
  deviceID(): bigint;
  deviceType(): NNRTDeviceType;
  deviceName(): string;
}

/** There is no such device here. */
export function getAllNNRTDeviceDescriptions(): NNRTDeviceDescription[] {
  return [];
}

export function checkContext(context: Context = {}): void {
  expect("context", context, "an object", isObject);
  const { target = ["cpu"], cpu = {}, nnrt = {} } = context;
  expect("context.target", target, "an array", Array.isArray);
  for (const [index, device] of target.entries()) {
    const isKnown = device === "cpu" || device === "nnrt";
    if (!isKnown) throw badContext(`context.target[${index}]`, '"cpu" or "nnrt"', describe(device));
  }
  if (!target.includes("cpu")) {
    const expected = '"cpu" among the targets, since there is no NNRT device';
    throw badContext("context.target", expected, JSON.stringify(target));
  }
  expect("context.cpu", cpu, "an object", isObject);
  expect("context.cpu.threadNum", cpu.threadNum, "a whole number", isCount);
  expect(
    "context.cpu.threadAffinityCoreList",
    cpu.threadAffinityCoreList,
    "an array",
    Array.isArray,
  );
  expect(
    "context.cpu.precisionMode",
    cpu.precisionMode,
    "a string",
    (mode) => typeof mode === "string",
  );
  expectMember("context.cpu.threadAffinityMode", cpu.threadAffinityMode, ThreadAffinityMode);
  expect("context.nnrt", nnrt, "an object", isObject);
  expectMember("context.nnrt.performanceMode", nnrt.performanceMode, PerformanceMode);
  expectMember("context.nnrt.priority", nnrt.priority, Priority);
}

const isObject = (value: unknown) => typeof value === "object" && !!value && !Array.isArray(value);
const isCount = (value: unknown) => Number.isInteger(value) && (value as number) >= 0;

/** Every field is optional. */
function expect(
  field: string,
  value: unknown,
  expected: string,
  suits: (value: unknown) => boolean,
) {
  if (value !== undefined && !suits(value)) throw badContext(field, expected, describe(value));
}

function expectMember(field: string, value: unknown, members: object): void {
  const numbers = Object.values(members);
  expect(field, value, `one of ${numbers.join(", ")}`, () => numbers.includes(value));
}

function badContext(field: string, expected: string, found: string): BusinessError {
  return new BusinessError(Code.BAD_CONTEXT, `${field}: expected ${expected}, got ${found}`);
}
