import { useVirtualRows } from "../hooks.js";

const ROW_HEIGHT = 28;

/** Draws only the rows in sight. `widths` are percentages. */
export function LongTable(props: {
  label: string;
  headings: string[];
  widths: number[];
  rows: readonly string[][];
}) {
  const { label, headings, widths, rows } = props;
  const { scroller, virtualizer } = useVirtualRows(rows.length, () => ROW_HEIGHT, rows.length);
  const visible = virtualizer.getVirtualItems();
  const below = virtualizer.getTotalSize() - (visible.at(-1)?.end ?? 0);
  return (
    <div ref={scroller} class="long-table">
      <table
        aria-label={label}
        aria-rowcount={rows.length + 1}
        style={{ "--columns": headings.length }}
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
            <tr key={index} aria-rowindex={index + 2} style={{ height: `${ROW_HEIGHT}px` }}>
              {rows[index]?.map((cell) => (
                <td title={cell}>{cell}</td>
              ))}
            </tr>
          ))}
          <tr style={{ height: `${below}px` }} />
        </tbody>
      </table>
    </div>
  );
}
