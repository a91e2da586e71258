import { useEffect, useMemo } from "preact/hooks";
import { useVirtualRows } from "../hooks.js";
import { distinguished } from "../names.js";

const ROW_HEIGHT = 28;
// As the style sheet has them, in pixels.
const [LETTER_WIDTH, CELL_PADDING] = [7.3, 16];

/** Draws only the rows in sight. `widths` are percentages, and `names` the columns of names. */
export function LongTable(props: {
  label: string;
  headings: string[];
  widths: number[];
  rows: readonly string[][];
  names?: number[];
  minWidth?: number;
  chosen?: number;
  onChoose?(row: number): void;
}) {
  const { label, headings, widths, rows, names = [], chosen = -1, onChoose } = props;
  const { minWidth = headings.length * 100 } = props;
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
  useEffect(() => {
    // The headings cover the first row's height, and push the others down by it.
    const box = scroller.current as HTMLElement;
    const top = chosen * ROW_HEIGHT;
    const least = top + 2 * ROW_HEIGHT - box.clientHeight;
    if (chosen >= 0) box.scrollTop = Math.max(least, Math.min(box.scrollTop, top));
  }, [chosen]);
  const cell = (text: string, column: number) => (
    <td title={text}>
      {onChoose && column === names[0] ? (
        <button type="button" class="link">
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
      >
        <thead>
          <tr>
            {headings.map((heading, column) => (
              <th style={{ width: `${widths[column]}%` }}>{heading}</th>
            ))}
          </tr>
        </thead>
        <tbody>
          <tr style={{ height: `${visible[0]?.start ?? 0}px` }} />
          {visible.map(({ index }) => (
            <tr
              key={index}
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
