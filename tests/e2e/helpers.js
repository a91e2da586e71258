// In scope for every script that a browser test runs.
export * from "/dist/index.js";
export { spawn } from "/dist/worker.js";

import { DataType } from "/dist/index.js";

const ARRAYS = {
  bool: Uint8Array,
  int8: Int8Array,
  int16: Int16Array,
  int32: Int32Array,
  int64: BigInt64Array,
  uint8: Uint8Array,
  uint16: Uint16Array,
  uint32: Uint32Array,
  uint64: BigUint64Array,
  float16: globalThis.Float16Array,
  float32: Float32Array,
  float64: Float64Array,
};

export function dtypeName({ dtype }) {
  return Object.keys(ARRAYS).find(
    (name) => DataType[`NUMBER_TYPE_${name.toUpperCase()}`] === dtype,
  );
}

export const values = (tensor) => [...new ARRAYS[dtypeName(tensor)](tensor.getData())];
export const hex = (buffer) => new Uint8Array(buffer).toHex();
export const unhex = (text) => Uint8Array.fromHex(text).buffer;
export const sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms));
export const fetchBytes = async (url) => (await fetch(url)).arrayBuffer();

/** What `work` throws or rejects with, as data; null if it does neither. */
export async function caught(work) {
  try {
    await work();
    return null;
  } catch (error) {
    const { name, message, type, code, traceback } = error;
    return { name, message, type, code, traceback };
  }
}

/** Runs the collector until `isDone` says so, and tells whether it did. */
export async function collectUntil(isDone) {
  for (let round = 0; round < 100 && !(await isDone()); round++) {
    await gc({ type: "major", execution: "async" });
    await sleep(10);
  }
  return isDone();
}

/** Waits for the snapshot that a first visit makes in the background. */
export async function snapshotStored() {
  for (let round = 0; round < 600; round++) {
    const cache =
      (await caches.has("mstensor-snapshot")) && (await caches.open("mstensor-snapshot"));
    const [key] = cache ? await cache.keys() : [];
    if (key) return key.url;
    await sleep(100);
  }
  throw new Error("no snapshot was stored");
}

const CENSUS = `
import gc, sys
from mstensor.bridge.endpoint import Bridge
bridge = next(each for each in gc.get_objects() if type(each) is Bridge)

def live():
    handles = bridge._handles
    # This module is the one object that is meant to stay.
    return {"tensors": len(handles.tensors), "objects": len(handles.objects) - 1}

def was_restored():
    return "mstensor.bridge.snapshot" in sys.modules
`;

/** A module that counts a runtime's live handles, and tells how it started. */
export const census = (runtime) => runtime.module(CENSUS);
