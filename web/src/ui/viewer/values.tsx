import { useEffect, useRef, useState } from "preact/hooks";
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
  const section = useRef<HTMLElement>(null);
  useEffect(() => {
    if (!query.busy && section.current) revealCurrent(section.current);
  }, [query.value, query.busy]);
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
      <IndexField
        label={label}
        index={view.at[axis] ?? 0}
        length={item.shape[axis] ?? 1}
        onChange={(index) => onChange(movedTo(view, item.shape, [axis, index]))}
      />
    );
  const place = view.at.map((index, axis) => (axis === view.colour ? ":" : index));
  return (
    <section ref={section} class="values" aria-busy={query.busy}>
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

/** After a click on the picture, only sideways: the picture must stay in sight. */
function revealCurrent(section: HTMLElement): void {
  const cell = section.querySelector("[aria-current=true]");
  const scroller = section.querySelector(".scroller");
  if (!cell || !scroller) return;
  const [inner, outer] = [cell.getBoundingClientRect(), scroller.getBoundingClientRect()];
  scroller.scrollLeft += Math.max(inner.right - outer.right + 1, 0);
  if (inner.left < outer.left) scroller.scrollLeft -= outer.left - inner.left + 60;
  if (section.contains(document.activeElement)) cell.scrollIntoView({ block: "nearest" });
}

/** While it has the focus it shows what was typed, even if that is nothing. */
function IndexField(props: {
  label: string;
  index: number;
  length: number;
  onChange(index: number): void;
}) {
  const [typed, setTyped] = useState<string | undefined>(undefined);
  return (
    <label>
      {props.label}{" "}
      <input
        type="number"
        min={0}
        max={props.length - 1}
        value={typed ?? props.index}
        onInput={({ currentTarget }) => {
          setTyped(currentTarget.value);
          props.onChange(currentTarget.valueAsNumber);
        }}
        onBlur={() => setTyped(undefined)}
      />
    </label>
  );
}
