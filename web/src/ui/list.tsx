import { computed } from "@preact/signals";
import { useEffect, useMemo } from "preact/hooks";
import { descending, ORDERS, order, search, shownGroups, shownItems } from "../state/listing.js";
import type { Group, Item } from "../state/types.js";
import { groups, items, selectedId } from "../state/workspace.js";
import { counted, countText, shapeText, sizeText } from "./format.js";
import { useVirtualRows } from "./hooks.js";
import { rowAfter } from "./keys.js";
import { distinguished } from "./names.js";

const GROUP_HEIGHT = 34;
const ITEM_HEIGHT = 48;
const OPERATOR_HEIGHT = 18;
// As the style sheet has them, in pixels.
const [LEAST_WIDTH, BESIDE_NAME, LETTER_WIDTH] = [250, 88, 7.2];

const rows = computed(() => shownGroups.value.flatMap((group) => [group, ...group.items]));
const names = computed(() =>
  groups.value.flatMap((group) => [group.title, ...group.items.map(({ name }) => name)]),
);
const isGroup = (row: Group | Item | undefined): row is Group => !!row && "items" in row;

export function TensorList() {
  const [shown, all] = [shownItems.value.length, items.value.length];
  return (
    <section class="list" aria-label="Open work">
      <div class="list-controls">
        <input
          type="search"
          aria-label="Search tensors"
          placeholder="Search"
          value={search.value}
          onInput={(event) => {
            search.value = event.currentTarget.value;
          }}
        />
        <select
          aria-label="Sort by"
          value={order.value}
          onChange={(event) => {
            order.value = event.currentTarget.value as typeof order.value;
          }}
        >
          {Object.keys(ORDERS).map((name) => (
            <option>{name}</option>
          ))}
        </select>
        <button
          type="button"
          aria-label="Descending"
          title="Reverse the order"
          aria-pressed={descending.value}
          onClick={() => {
            descending.value = !descending.value;
          }}
        >
          {descending.value ? "↓" : "↑"}
        </button>
      </div>
      {search.value && (
        <p class="hint">
          {countText(shown)} of {counted(all, "tensor")}
        </p>
      )}
      <Rows />
    </section>
  );
}

function Rows() {
  const all = rows.value;
  const heightOf = (index: number) => {
    const row = all[index];
    return isGroup(row) ? GROUP_HEIGHT : ITEM_HEIGHT + (row?.operator ? OPERATOR_HEIGHT : 0);
  };
  const { scroller, virtualizer } = useVirtualRows(all.length, heightOf, all);
  const width = Math.max(scroller.current?.clientWidth ?? 0, LEAST_WIDTH);
  const letters = Math.floor((width - BESIDE_NAME) / LETTER_WIDTH);
  const textOf = useMemo(() => distinguished(names.value, letters), [names.value, letters]);
  const current = all.findIndex((row) => row.id === selectedId.value);
  useEffect(() => {
    if (current >= 0) virtualizer.scrollToIndex(current);
  }, [selectedId.value]);
  useEffect(() => virtualizer.scrollToOffset(0), [search.value, order.value, descending.value]);

  function onKeyDown(event: KeyboardEvent) {
    const next = all[rowAfter(event, current, all.length)];
    if (next) selectedId.value = next.id;
  }

  return (
    <div
      ref={scroller}
      class="rows"
      role="listbox"
      aria-label="Tensors"
      aria-activedescendant={current < 0 ? undefined : `row-${selectedId.value}`}
      tabIndex={0}
      onKeyDown={onKeyDown}
    >
      <div style={{ height: `${virtualizer.getTotalSize()}px` }}>
        {virtualizer.getVirtualItems().map(({ index, start, size }) => {
          const row = all[index] as Group | Item;
          return (
            // biome-ignore lint/a11y/useFocusableInteractive lint/a11y/useKeyWithClickEvents: the listbox has the focus and the keys
            <div
              key={row.id}
              id={`row-${row.id}`}
              role="option"
              class={isGroup(row) ? "group" : "item"}
              aria-selected={index === current}
              aria-posinset={index + 1}
              aria-setsize={all.length}
              style={{ top: `${start}px`, height: `${size}px` }}
              onClick={() => {
                selectedId.value = row.id;
              }}
            >
              {isGroup(row) ? (
                <GroupRow group={row} text={textOf(row.title)} />
              ) : (
                <ItemRow item={row} text={textOf(row.name)} />
              )}
            </div>
          );
        })}
      </div>
    </div>
  );
}

function GroupRow({ group, text }: { group: Group; text: string }) {
  return (
    <>
      <span class="name" title={group.title}>
        {text}
      </span>
      <span class="aside">{group.graph ? "model" : countText(group.items.length)}</span>
    </>
  );
}

function ItemRow({ item, text }: { item: Item; text: string }) {
  const format = item.format === "DEFAULT_FORMAT" ? "" : item.format;
  const details = `${item.dtype} ${shapeText(item.shape)} ${format}`;
  return (
    <>
      {item.operator && (
        <span class="operator" title={item.operator.name}>
          {item.operator.number} · {item.operator.type} · {item.operator.name}
        </span>
      )}
      <span class="name" title={item.name}>
        {text || `#${item.index}`}
      </span>
      <span class="aside">
        {item.problem && <span class="badge unreadable">unreadable</span>}
        {item.quantisation && (
          <span class="badge" title={item.quantisation}>
            {item.quantisation.replace("along ", "").replace(" per tensor", "")}
          </span>
        )}
        {sizeText(item.dataSize)}
      </span>
      <span class="details" title={details}>
        {details}
      </span>
      <span class="aside" title="elementNum">
        {countText(item.elementNum)}
      </span>
    </>
  );
}
