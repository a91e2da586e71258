import { classOf, describe } from "../describe.js";
import { NNRTDeviceType, PerformanceMode, Priority, ThreadAffinityMode } from "./enums.js";
import { BusinessError, Code } from "./faults.js";
import { settings } from "./settings.js";

/** How to run a model. All of it is checked as on a device. */
export interface Context {
  /** "cpu", the default, and "nnrt" beside it if you like. Alone, "nnrt" needs its setting. */
  target?: string[];
  /** For the target "cpu". */
  cpu?: CpuDevice;
  /** For the target "nnrt". It has no effect here. */
  nnrt?: NNRTDevice;
  /** Not on a device. Aborting rejects the load, and the model's predictions from then on. */
  signal?: AbortSignal;
}

/** How to use the CPU. */
export interface CpuDevice {
  /** Honoured on a cross-origin isolated page. By default 1. */
  threadNum?: number;
  /** It has no effect here. */
  threadAffinityMode?: ThreadAffinityMode;
  /** It has no effect here. */
  threadAffinityCoreList?: number[];
  /** It has no effect here: floats have 32 bits. */
  precisionMode?: string;
}

/** How to use an NNRT device. */
export interface NNRTDevice {
  /** From `getAllNNRTDeviceDescriptions`. */
  deviceID?: bigint;
  /** The trade of power for speed. */
  performanceMode?: PerformanceMode;
  /** The task's priority. */
  priority?: Priority;
  /** A vendor's own settings. */
  extensions?: Extension[];
}

/** A vendor's own setting. */
export interface Extension {
  /** The setting's name. */
  name: string;
  /** Its value, in the vendor's form. */
  value: ArrayBuffer;
}

/** An NNRT device. */
export interface NNRTDeviceDescription {
  /** For `NNRTDevice.deviceID`. */
  deviceID(): bigint;
  /** Its kind. */
  deviceType(): NNRTDeviceType;
  /** Its name. */
  deviceName(): string;
}

/** None, or after `configure({ nnrt: true })` one that stands for the engine. */
export function getAllNNRTDeviceDescriptions(): NNRTDeviceDescription[] {
  const standIn = {
    deviceID: () => 1n,
    deviceType: () => NNRTDeviceType.NNRTDEVICE_CPU,
    deviceName: () => "mstensor",
  };
  return settings.nnrt ? [standIn] : [];
}

export function checkContext(context: Context = {}): void {
  expect("context", context, "an object", isObject);
  const { target = ["cpu"], cpu = {}, nnrt = {} } = context;
  expect("context.target", target, "an array", Array.isArray);
  for (const [index, device] of target.entries()) {
    const isKnown = device === "cpu" || device === "nnrt";
    if (!isKnown) throw badContext(`context.target[${index}]`, '"cpu" or "nnrt"', describe(device));
  }
  if (!target.includes("cpu") && !(settings.nnrt && target.length)) {
    const expected =
      '"cpu" among the targets, since there is no NNRT device without configure({ nnrt: true })';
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
  expect("context.signal", context.signal, "an AbortSignal", isSignal);
}

const isObject = (value: unknown) => typeof value === "object" && !!value && !Array.isArray(value);
const isSignal = (value: unknown) => classOf(value) === "AbortSignal";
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
