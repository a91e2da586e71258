import { useEffect, useId, useLayoutEffect, useMemo } from "preact/hooks";
import { useVirtualRows } from "../hooks.js";
import { rowAfter } from "../keys.js";
import { distinguished } from "../names.js";

const ROW_HEIGHT = 28;
// As the style sheet has them, in pixels.
const [LETTER_WIDTH, CELL_PADDING] = [7.3, 10];

/** Draws only the rows in sight. `widths` are percentages, and `names` the columns of names. */
export function LongTable(props: {
  label: string;
  headings: string[];
  widths: number[];
  rows: readonly string[][];
  names?: number[];
  minWidth?: number;
  /** A column that gives way where the table is narrow. */
  spare?: number;
  /** A row to point out. */
  marked?: number | null;
  chosen?: number;
  /** With this, the table is one stop for Tab, and the arrow keys choose. */
  onChoose?(row: number): void;
  /** For Enter on the chosen row. */
  onEnter?(): void;
}) {
  const { label, headings, widths, rows, names = [], chosen = -1, onChoose } = props;
  const { minWidth = headings.length * 100, spare, marked, onEnter } = props;
  const id = useId();
  const { scroller, virtualizer } = useVirtualRows(rows.length, () => ROW_HEIGHT, rows.length);
  const visible = virtualizer.getVirtualItems();
  const below = virtualizer.getTotalSize() - (visible.at(-1)?.end ?? 0);
  const width = Math.max(scroller.current?.clientWidth ?? 0, minWidth);
  const texts = useMemo(() => {
    const letters = (column: number) =>
      Math.floor(((width * (widths[column] ?? 0)) / 100 - CELL_PADDING) / LETTER_WIDTH);
    const cellsOf = (column: number) => rows.map((row) => row[column] ?? "");
    return new Map(names.map((at) => [at, distinguished(cellsOf(at), letters(at))]));
  }, [rows, width]);
  useLayoutEffect(() => scroller.current?.scrollTo({ top: 0 }), [rows]);
  useEffect(() => {
    // The headings cover the first row's height, and push the others down by it.
    const box = scroller.current as HTMLElement;
    const top = chosen * ROW_HEIGHT;
    const least = top + 2 * ROW_HEIGHT - box.clientHeight;
    if (chosen >= 0) box.scrollTop = Math.max(least, Math.min(box.scrollTop, top));
  }, [chosen, rows]);

  function onKeyDown(event: KeyboardEvent) {
    const next = rowAfter(event, chosen, rows.length);
    if (next >= 0) onChoose?.(next);
    if (event.key !== "Enter" || !rows.length) return;
    event.preventDefault();
    if (chosen < 0) onChoose?.(0);
    else onEnter?.();
  }

  const choosing = onChoose && {
    role: "grid" as const,
    tabIndex: 0,
    "aria-activedescendant": chosen < 0 ? undefined : `${id}-${chosen}`,
    onKeyDown,
    // A row's button would take the focus with it when it scrolls out of sight.
    onClick: ({ currentTarget }: Event) =>
      (currentTarget as HTMLElement).focus({ preventScroll: true }),
  };
  const classOf = (column: number) => (column === spare ? "spare" : undefined);
  const cell = (text: string, column: number) => (
    <td class={classOf(column)} title={text}>
      {onChoose && column === names[0] ? (
        <button type="button" class="link" tabIndex={-1}>
          {texts.get(column)?.(text)}
        </button>
      ) : (
        (texts.get(column)?.(text) ?? text)
      )}
    </td>
  );
  return (
    <div ref={scroller} class="long-table">
      <table
        aria-label={label}
        aria-rowcount={rows.length + 1}
        style={{ minWidth: `${minWidth}px` }}
        {...choosing}
      >
        <thead>
          <tr>
            {headings.map((heading, column) => (
              <th class={classOf(column)} style={{ width: `${widths[column]}%` }}>
                {heading}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          <tr style={{ height: `${visible[0]?.start ?? 0}px` }} />
          {visible.map(({ index }) => (
            <tr
              key={index}
              id={`${id}-${index}`}
              class={index === marked ? "marked" : undefined}
              aria-rowindex={index + 2}
              aria-selected={onChoose && index === chosen}
              style={{ height: `${ROW_HEIGHT}px` }}
              onClick={() => onChoose?.(index)}
            >
              {rows[index]?.map(cell)}
            </tr>
          ))}
          <tr style={{ height: `${below}px` }} />
        </tbody>
      </table>
    </div>
  );
}
