// Plans in the visitor's cache storage, so that a later visit needs no Python. Whatever goes wrong
// here is only a miss.
import runtimeFiles from "mstensor:runtime-files";
import { joinHeader, splitHeader } from "../assets/header.js";
import { sha256, sleep } from "../assets/platform.js";
import { inPieces } from "../engine/pieces.js";
import { Store } from "../python/store.js";
import type { Plan, Source } from "./types.js";

const CACHE = "mstensor-models";
const MAX_ENTRIES = 32;
const MAX_ENTRY_BYTES = 2 ** 28;
// Storing would slow the loads that follow at once.
const DELAY_MS = 150;

const digests = new WeakMap<Uint8Array, Promise<string[]>>();
let writing = Promise.resolve();
let notBefore = 0;
// A model's and its other shape's, for a program that predicts once and drops the model.
let newest: Plan[] = [];

export async function hasStoredPlans(): Promise<boolean> {
  return caches.has(CACHE).catch(() => false);
}

export async function readPlan(source: Source): Promise<Plan | undefined> {
  const stored = await (await (await entryFor(source)).open())?.bytes.catch(() => undefined);
  if (!stored) return undefined;
  const [{ sizes, ...ports }, rest] = splitHeader<Plan & { sizes: number[] }>(stored);
  let offset = 0;
  const [onnx, ...weights] = sizes.map((size) => {
    offset += size;
    return rest.subarray(offset - size, offset);
  });
  return { ...ports, source, onnx: onnx as Uint8Array, weights };
}

export function postponeStoring(): void {
  notBefore = performance.now() + DELAY_MS;
}

/** When loads have paused, and if the plan is still in use then, or is among the newest. */
export function storeLater(plan: Plan): void {
  // Weakly, so that waiting keeps no dropped models in memory.
  const waiting = new WeakRef(plan);
  newest = [...newest.slice(-1), plan];
  postponeStoring();
  writing = writing.then(async () => {
    while (performance.now() < notBefore) await sleep(notBefore - performance.now());
    const due = waiting.deref();
    newest = newest.filter((each) => each !== due);
    if (due) await write(due).catch(() => {});
  });
}

async function write({ source, onnx, weights, ...ports }: Plan): Promise<void> {
  const sizes = [onnx, ...weights].map(({ length }) => length);
  if (sizes.reduce((sum, size) => sum + size) > MAX_ENTRY_BYTES || (await readPlan(source))) return;
  await (await entryFor(source)).write(joinHeader({ ...ports, sizes }, [onnx, ...weights]));
}

async function entryFor({ bytes, shapes }: Source): Promise<Store> {
  if (!digests.has(bytes)) digests.set(bytes, inPieces(bytes, sha256));
  return new Store(CACHE, runtimeFiles, [await digests.get(bytes), shapes], MAX_ENTRIES);
}
