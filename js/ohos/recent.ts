// Many programs load their model anew for each prediction. They get the same plan, and so the same
// session, for the cost of comparing the bytes.
import { sameBytes } from "../tensor/bytes.js";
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
    .find((plan) => plan && sameBytes(plan.file, file));
}
