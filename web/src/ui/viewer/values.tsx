import { Problem } from "../controls.js";
import { useQuery } from "../hooks.js";
import { movedTo, type PlaneProps } from "./view.js";

const HEIGHT = 10;

/** From planes.py: the indices along each edge, and the values as text. */
interface Window {
  rows: number[];
  columns: number[];
  cells: string[][];
}

export function Values({ item, real, view, onChange }: PlaneProps) {
  const width = view.colour === null && !real && !item.dtype.startsWith("float") ? 10 : 5;
  const query = useQuery<Window>(item, "value_window", real, view, HEIGHT, width);
  if (query.error) return <Problem message={query.error} />;
  const { rows = [], columns = [], cells = [] } = query.value ?? {};
  const indexOn = (axis: number | null) => view.at[axis ?? -1] ?? 0;
  const [row, column] = [indexOn(view.rows), indexOn(view.columns)];
  // A single line is wrapped: its row headings are offsets along it.
  const isLine = view.rows === null;
  const goTo = (down: number, across: number) =>
    onChange(
      movedTo(view, item.shape, [view.rows, down], [view.columns, across + (isLine ? down : 0)]),
    );

  function onKeyDown(event: KeyboardEvent) {
    const moves: Record<string, [number, number]> = {
      ArrowDown: [1, 0],
      ArrowUp: [-1, 0],
      ArrowRight: [0, 1],
      ArrowLeft: [0, -1],
      PageDown: [HEIGHT, 0],
      PageUp: [-HEIGHT, 0],
    };
    const [down, across] = moves[event.key] ?? [];
    if (down === undefined || across === undefined) return;
    event.preventDefault();
    goTo(row + down * (isLine ? width : 1), column + across);
  }

  const indexField = (label: string, axis: number | null) =>
    axis !== null && (
      <label>
        {label}{" "}
        <input
          type="number"
          min={0}
          max={(item.shape[axis] ?? 1) - 1}
          value={view.at[axis]}
          onInput={(event) =>
            onChange(movedTo(view, item.shape, [axis, event.currentTarget.valueAsNumber]))
          }
        />
      </label>
    );
  const place = view.at.map((index, axis) => (axis === view.colour ? ":" : index));
  return (
    <section class="values" aria-busy={query.busy}>
      <header>
        <h3>Values at [{place.join(", ")}]</h3>
        {indexField("Row", view.rows)}
        {indexField(isLine ? "Index" : "Column", view.columns)}
      </header>
      <div class="scroller">
        {/* biome-ignore lint/a11y/noNoninteractiveElementToInteractiveRole: ARIA's own grid pattern */}
        <table role="grid" aria-label="Values" tabIndex={0} onKeyDown={onKeyDown}>
          <thead>
            <tr>
              <td />
              {columns.map((index) => (
                <th scope="col">{isLine ? `+${index}` : index}</th>
              ))}
            </tr>
          </thead>
          <tbody>
            {rows.map((down, line) => (
              <tr>
                <th scope="row">{down}</th>
                {cells[line]?.map((text, cell) => {
                  const across = columns[cell] as number;
                  const isCurrent = isLine
                    ? down + across === column
                    : down === row && across === column;
                  return (
                    // biome-ignore lint/a11y/useKeyWithClickEvents: the grid has the keys
                    <td aria-current={isCurrent} onClick={() => goTo(down, across)}>
                      {text}
                    </td>
                  );
                })}
              </tr>
            ))}
          </tbody>
        </table>
      </div>
    </section>
  );
}
