// Many programs load their model anew for each prediction. They get the same plan, and so the same
// session, for the cost of comparing the bytes.
import type { Plan } from "./translator.js";

const REMEMBERED = 4;

// Looking at a plan keeps it from the collector for a while, so its size stands beside it.
let recent: { size: number; plan: WeakRef<Plan> }[] = [];

export function remember(plan: Plan): void {
  const size = plan.file.length;
  const others = recent.filter((each) => each.size !== size || each.plan.deref() !== plan);
  recent = [{ size, plan: new WeakRef(plan) }, ...others].slice(0, REMEMBERED);
}

/** The plan of a model that was loaded lately from bytes equal to these. */
export function recall(file: Uint8Array): Plan | undefined {
  return recent
    .filter(({ size }) => size === file.length)
    .map(({ plan }) => plan.deref())
    .find((plan) => plan && areEqual(plan.file, file));
}

/** For arrays of one length. */
function areEqual(first: Uint8Array, second: Uint8Array): boolean {
  if (first === second) return true;
  const size = first.length;
  // Four bytes a step, at any alignment.
  const ours = new DataView(first.buffer, first.byteOffset, size);
  const theirs = new DataView(second.buffer, second.byteOffset, size);
  let at = 0;
  while (at + 4 <= size && ours.getInt32(at, true) === theirs.getInt32(at, true)) at += 4;
  while (at < size && first[at] === second[at]) at++;
  return at === size;
}
