import { withProgress } from "./activity.js";
import { collect, inspector } from "./python.js";
import { differenceScript } from "./scripts.js";
import { type Item, refOf } from "./types.js";
import { addResults, groupById, items, readSource, selectedId } from "./workspace.js";

/** From comparison.py. */
type Measures = Record<"largest" | "mean" | "rms" | "cosine", string> & {
  largestAt: number[];
  differing: number;
  skipped: number;
};

/** The id of the group that holds the differences. */
export const COMPARISON = "comparison";

const placeOf = ({ name, groupId }: Item) => `${name} in “${groupById(groupId)?.title}”`;

/** It replaces an earlier one of its name, which must not be one that is `inUse`. */
function differenceName(inUse: readonly Item[]): string {
  const numbers = inUse
    .filter(({ groupId }) => groupId === COMPARISON)
    .map(({ name }) => Number(name.split("_")[1] ?? 1));
  return numbers.length ? `difference_${Math.max(...numbers) + 1}` : "difference";
}

/** After `stop` it lists nothing, so a slow difference cannot replace a later one. */
export function compare(a: Item, b: Item, stop: AbortSignal, alsoInUse: readonly Item[] = []) {
  return withProgress("Comparing", async (report) => {
    const py = await inspector.holding([a.source, b.source]);
    const name = differenceName([a, b, ...alsoInUse]);
    const { blob, reply } = await collect<Measures>((writePiece) =>
      py.compare(refOf(a), refOf(b), name, writePiece),
    );
    const contents = await readSource(blob, name, {}, report, stop);
    contents.source.script = differenceScript(contents.source, a, b, name);
    contents.source.isDifference = true;
    contents.source.note = `${placeOf(a)}, less ${placeOf(b)}.`;
    const difference = addResults(COMPARISON, "Comparison", contents)[0] as Item;
    selectedId.value = difference.id;
    return { a, b, difference, ...reply };
  });
}

/** From the least alike. */
export function compareAll(pairs: [Item, Item][]) {
  return withProgress("Comparing", async (report) => {
    const py = await inspector.holding(pairs.flat().map((item) => item.source));
    const rows: (Measures & { a: Item; b: Item })[] = [];
    for (const [a, b] of pairs) {
      report(rows.length / pairs.length);
      rows.push({ a, b, ...(await py.measure_gap(refOf(a), refOf(b))) });
    }
    // Zeros have no cosine, and a NaN on one side is no part of it.
    const likeness = ({ cosine, differing, skipped }: Measures) =>
      !differing ? 2 : skipped ? -2 : Number(cosine) || 0;
    return rows.sort((a, b) => likeness(a) - likeness(b));
  });
}

/** The tensors that the groups of these two have under one name and shape. */
export function namesakes(a: Item, b: Item): [Item, Item][] {
  const usable = ({ groupId }: Item) =>
    groupById(groupId)?.items.filter((item) => item.elementNum && !item.problem) ?? [];
  const signature = ({ name, shape }: Item) => `${shape} ${name}`;
  const others = new Map(usable(b).map((item) => [signature(item), item]));
  return usable(a).flatMap((item): [Item, Item][] => {
    const other = others.get(signature(item));
    return other ? [[item, other]] : [];
  });
}

/** Its namesake in another file if there is one, as a quantised model's weights have. */
export function likelyPartner(item: Item): Item | undefined {
  const alike = items.value.filter(
    (other) =>
      other !== item && other.groupId !== COMPARISON && `${other.shape}` === `${item.shape}`,
  );
  return (
    alike.find(({ name }) => name === item.name) ??
    alike.find(({ name }) => name.startsWith(item.name) || item.name.startsWith(name)) ??
    alike[0]
  );
}
