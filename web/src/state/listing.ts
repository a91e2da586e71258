// The list as searched and sorted.
import { computed, signal } from "@preact/signals";
import { matcher } from "./search.js";
import type { Group, Item } from "./types.js";
import { groups } from "./workspace.js";

const byText = new Intl.Collator("en", { numeric: true }).compare;

export const ORDERS = {
  "file order": () => 0,
  name: (a, b) => byText(a.name, b.name),
  shape: (a, b) => a.shape.length - b.shape.length || byText(a.shape.join(), b.shape.join()),
  dtype: (a, b) => byText(a.dtype, b.dtype),
  format: (a, b) => byText(a.format, b.format),
  elementNum: (a, b) => a.elementNum - b.elementNum,
  dataSize: (a, b) => a.dataSize - b.dataSize,
  quantisation: (a, b) => byText(a.quantisation, b.quantisation),
} satisfies Record<string, (a: Item, b: Item) => number>;

export const search = signal("");
export const order = signal<keyof typeof ORDERS>("file order");
export const descending = signal(false);

export const shownGroups = computed((): Group[] => {
  const matches = matcher(search.value);
  return groups.value.flatMap((group) => {
    const items = group.items
      .filter(({ name, dtype, shape, format, quantisation, operator }) =>
        matches({
          names: [group.title, name, operator?.name ?? "", operator?.type ?? ""],
          terms: [dtype, format, ...quantisation.split(" ")],
          shape,
        }),
      )
      .sort(ORDERS[order.value]);
    if (descending.value) items.reverse();
    return items.length || matches({ names: [group.title] }) ? [{ ...group, items }] : [];
  });
});

export const shownItems = computed(() => shownGroups.value.flatMap((group) => group.items));
