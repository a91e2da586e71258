// Puts a model host together for each set of options that a program uses.
import runtimeFiles from "mstensor:runtime-files";
import { locate } from "../assets/locate.js";
import { pageEngine } from "../engine/page-engine.js";
import { engineOnThisThread } from "../engine/start.js";
import { engineInWorker } from "../engine/worker-engine.js";
import { Store } from "../python/store.js";
import { load } from "../runtime/load.js";
import { spawn } from "../runtime/spawn-default.js";
import type { WorkerRuntime } from "../runtime/types.js";
import { ModelHost } from "./host.js";
import { Queue } from "./queue.js";
import { Translator } from "./translator.js";
import type { HostOptions } from "./types.js";

const hosts: { key: unknown[]; host: ModelHost }[] = [];
const thisThread = new Queue();

export function hostFor(options: HostOptions, wantedThreads?: number): ModelHost {
  const { assets, cache = true, pyodide, worker = false, ort, executionProviders } = options;
  const threads = ort ? 1 : usableThreads(wantedThreads);
  const key = [JSON.stringify([assets, cache, worker, executionProviders, threads]), pyodide, ort];
  const known = hosts.find((each) => each.key.every((part, index) => part === key[index]));
  if (known) return known.host;
  // A worker restarts itself after a crash, so one is enough.
  let spawned: WorkerRuntime | undefined;
  const ownWorker = async () => (spawned ??= await spawn({ assets, cache }));
  const host = new ModelHost({
    translator: new Translator(() => (worker ? ownWorker() : load({ assets, cache, pyodide }))),
    async startEngine() {
      if (ort) return pageEngine(ort, executionProviders);
      const start = worker ? engineInWorker : engineOnThisThread;
      return start(await locate(runtimeFiles, assets), threads);
    },
    queue: worker ? new Queue() : thisThread,
    storesPlans: cache && Store.isAvailable(),
  });
  hosts.push({ key, host });
  return host;
}

/** Threads share memory, which only a cross-origin isolated page may do, and not in every WebKit. */
function usableThreads(wanted = 1): number {
  if (!globalThis.crossOriginIsolated || !globalThis.SharedArrayBuffer) return 1;
  return Math.max(1, Math.min(wanted, navigator.hardwareConcurrency));
}
