import { Choice } from "../controls.js";
import { countText } from "../format.js";
import { canBeColour, movedTo, type PlaneProps, type Role, withAxis } from "./view.js";

export function AxisPickers({ item: { shape }, view, onChange }: PlaneProps) {
  if (shape.length < 2) return null;
  const axes = [...shape.keys()];
  const picker = (label: string, role: Role, offered: number[], none?: string) => (
    <Choice
      label={label}
      value={`${view[role] ?? ""}`}
      options={[
        ...(none ? [["", none] as const] : []),
        ...offered.map(
          (axis) => [`${axis}`, `axis ${axis} (${countText(shape[axis] ?? 0)})`] as const,
        ),
      ]}
      onChange={(axis) => onChange(withAxis(view, shape, role, axis ? Number(axis) : null))}
    />
  );
  const colours = axes.filter((axis) => canBeColour(shape, axis));
  const isFixed = (axis: number) =>
    shape[axis] !== 1 && ![view.rows, view.columns, view.colour].includes(axis);
  return (
    <>
      {picker("Rows", "rows", axes, "none")}
      {picker("Columns", "columns", axes)}
      {colours.length > 0 && view.rows !== null && picker("Colour", "colour", colours, "heat map")}
      {axes.filter(isFixed).map((axis) => (
        <label class="field">
          <span>
            Axis {axis} at {view.at[axis]}
          </span>
          <input
            type="range"
            aria-label={`Index on axis ${axis}`}
            min={0}
            max={(shape[axis] ?? 1) - 1}
            value={view.at[axis]}
            onInput={(event) =>
              onChange(movedTo(view, shape, [axis, event.currentTarget.valueAsNumber]))
            }
          />
        </label>
      ))}
    </>
  );
}
