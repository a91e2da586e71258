export type { SpawnOptions, WorkerRuntime } from "./runtime/types.js";
export { spawn } from "./worker/spawn.js";
