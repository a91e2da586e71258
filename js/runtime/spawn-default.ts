import runtimeFiles from "mstensor:runtime-files";
import type { SpawnOptions } from "./options.js";
import { spawnFrom } from "./spawn.js";
import type { WorkerRuntime } from "./types.js";

/** Starts Python with NumPy in a module worker of its own. */
export function spawn(options: SpawnOptions = {}): Promise<WorkerRuntime> {
  return spawnFrom(runtimeFiles, options);
}
