import { useEffect, useLayoutEffect, useRef, useState } from "preact/hooks";
import { filled, LAYOUTS, layoutMatters, permuted } from "../state/layouts.js";
import { dismiss, openExplained, unexplained } from "../state/opening.js";
import type { Hints, Layout } from "../state/types.js";
import { models } from "../state/workspace.js";
import { Choice, Problem, TextField } from "./controls.js";
import { counted, shapeText } from "./format.js";
import { useJob } from "./hooks.js";
import { clipped } from "./names.js";

const DTYPES = "float32 float16 float64 int8 int16 int32 int64 uint8 uint16 uint32 uint64 bool";

type Raw = Omit<Hints & { kind: "raw" }, "kind">;

const itemSize = (dtype: string) => Number(dtype.match(/\d+/) ?? 8) / 8;

/** The inputs of open models that have as many bytes, an image's in both layouts. */
function offersFor(size: number): Map<string, Raw & { users: string[] }> {
  const offers = new Map<string, Raw & { users: string[] }>();
  for (const { title, graph } of models.value) {
    for (const input of graph.inputs) {
      const { name, shape, dtype, layout } = input;
      const axes = shape && filled(shape, size / itemSize(dtype));
      if (!axes) continue;
      const others = layoutMatters(input) ? LAYOUTS.filter((each) => each !== layout) : [];
      for (const each of [layout ?? "", ...others] as const) {
        const moved = layout && each ? permuted(axes, layout, each) : axes;
        const text = `${dtype} ${shapeText(moved)} ${each}`.trim();
        const users = [...(offers.get(text)?.users ?? []), `${name} of ${title}`];
        offers.set(text, { shape: moved.join(", "), dtype, layout: each, users });
      }
    }
  }
  return offers;
}

export function RawForm({ file }: { file: File }) {
  const [raw, setRaw] = useState<Raw>({ shape: "-1", dtype: "float32", layout: "" });
  const [{ error, busy }, submit] = useJob<void>(JSON.stringify(raw));
  const form = useRef<HTMLFormElement>(null);
  const field = <Name extends keyof Raw>(name: Name) => ({
    value: raw[name],
    onChange: (value: Raw[Name]) => setRaw({ ...raw, [name]: value }),
  });
  const open = (hints: Hints) => busy || submit(() => openExplained(file, hints));
  useLayoutEffect(() => {
    form.current?.querySelector("input")?.focus();
    form.current?.querySelector("input")?.select();
    const cancel = ({ key, defaultPrevented }: KeyboardEvent) => {
      const isEditing = document.activeElement?.closest(".editor");
      if (key === "Escape" && !defaultPrevented && !isEditing) dismiss(file);
    };
    addEventListener("keydown", cancel);
    return () => {
      removeEventListener("keydown", cancel);
      if (!unexplained.value.length)
        document.querySelector<HTMLElement>(".rows")?.focus({ preventScroll: true });
    };
  }, []);
  useEffect(() => {
    form.current?.querySelector(".problem")?.scrollIntoView({ block: "nearest" });
  }, [error]);
  const offers = [...offersFor(file.size)];
  const count = file.size / itemSize(raw.dtype);
  return (
    <form
      ref={form}
      class="notice"
      aria-label="Raw bytes"
      onSubmit={(event) => {
        event.preventDefault();
        open({ kind: "raw", ...raw });
      }}
    >
      <p>
        <strong title={file.name}>{clipped(file.name, 60)}</strong> does not say what it holds. If
        its {counted(file.size, "byte")} are{" "}
        {Number.isInteger(count) ? counted(count, `raw ${raw.dtype} value`) : "raw values"}, give
        their shape; one axis may be -1.
      </p>
      {offers.length > 0 && (
        <div class="row">
          <span class="hint">Fits a model's input:</span>
          {offers.map(([text, { users, ...offer }]) => (
            <button type="button" title={users.join(", ")} onClick={() => setRaw(offer)}>
              {text}
            </button>
          ))}
        </div>
      )}
      <div class="row even">
        <TextField label="Shape" {...field("shape")} />
        <Choice label="dtype" options={DTYPES.split(" ")} {...field("dtype")} />
        <Choice<Layout | "">
          label="Stored as"
          options={[["", "no layout"], ...LAYOUTS]}
          {...field("layout")}
        />
      </div>
      <Problem message={error} />
      <div class="row">
        <button type="submit" class="primary">
          Open as raw bytes
        </button>
        <button type="button" onClick={() => open({ kind: "record" })}>
          Open as a tensor record
        </button>
        <button type="button" onClick={() => dismiss(file)}>
          Cancel
        </button>
      </div>
    </form>
  );
}
