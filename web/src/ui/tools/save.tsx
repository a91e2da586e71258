import { useState } from "preact/hooks";
import { withProgress } from "../../state/activity.js";
import { shownItems } from "../../state/listing.js";
import { collect, inspector } from "../../state/python.js";
import { onnxSnippet, savingSnippet } from "../../state/snippets.js";
import { type Item, type Quantised, refOf, type Source } from "../../state/types.js";
import { selectedGroup, selectedItem, tool } from "../../state/workspace.js";
import { Choice, Problem, Snippet, Warning } from "../controls.js";
import { counted, sizeText } from "../format.js";
import { useJob } from "../hooks.js";
import { clipped, fileStem } from "../names.js";

const EXTENSIONS: Record<string, string> = { raw: "bin" };
const KIND_NAMES: Record<string, string> = { raw: "raw bytes", record: "tensor record" };
const KINDS_OF_MANY = ["safetensors", "npz"];
const KINDS_WITH_QUANT_PARAMS = ["safetensors", "record"];
const URL_LIFETIME_MS = 60_000;

interface Scope {
  id: string;
  text: string;
  stem: string;
  kinds: string[];
  items: readonly Item[];
  model?: Source;
}

function scopes(): Scope[] {
  const [item, group, shown] = [selectedItem.value, selectedGroup.value, shownItems.value];
  const found: Scope[] = [];
  if (item) {
    const kinds = ["npy", "npz", "safetensors", "raw", "record"];
    const stem = item.name || "tensor";
    found.push({
      id: "tensor",
      text: `The tensor ${clipped(item.key, 50)}`,
      stem,
      kinds,
      items: [item],
    });
  }
  const stem = group?.title.replace(/\.\w+$/, "") ?? "";
  if (group?.graph) {
    const text = `The model ${group.title}`;
    found.push({ id: "model", text, stem, kinds: ["onnx"], items: [], model: group.source });
  }
  if (group?.items.length) {
    const text = `${counted(group.items.length, "tensor")} of ${group.title}`;
    found.push({ id: "group", text, stem, kinds: KINDS_OF_MANY, items: group.items });
  }
  if (shown.length) {
    const text = `${counted(shown.length, "tensor")} that the list shows`;
    found.push({ id: "list", text, stem: "tensors", kinds: KINDS_OF_MANY, items: shown });
  }
  return found;
}

function save({ items, model }: Scope, quantised: Quantised, kind: string, filename: string) {
  return withProgress(`Saving ${filename}`, async () => {
    const py = await inspector.holding(model ? [model] : items.map((item) => item.source));
    const { blob, reply } = await collect<string[] | null>((writePiece) =>
      model
        ? py.save_onnx(model.id, writePiece)
        : py.save_tensors(items.map(refOf), quantised, kind, writePiece),
    );
    const href = URL.createObjectURL(blob);
    Object.assign(document.createElement("a"), { href, download: filename }).click();
    setTimeout(() => URL.revokeObjectURL(href), URL_LIFETIME_MS);
    return { note: `Saved ${filename}, ${sizeText(blob.size)}.`, warnings: reply ?? [] };
  });
}

export function SaveTool() {
  const [scopeId, setScopeId] = useState("");
  const [chosenKind, setKind] = useState("");
  const [chosenValues, setValues] = useState({ kind: "", values: "" });
  const offered = tool.value === "Save" ? scopes() : [];
  const scope = offered.find(({ id }) => id === scopeId) ?? offered[0];
  const kind = scope?.kinds.find((each) => each === chosenKind) ?? scope?.kinds[0] ?? "";
  const keepsParams = KINDS_WITH_QUANT_PARAMS.includes(kind);
  // Integers without their scale are other numbers, so those must be asked for, for this file type.
  const usualValues = keepsParams ? "stored" : "dequantised";
  const values = chosenValues.kind === kind ? chosenValues.values : usualValues;
  const question = `${[scope?.model?.id, scope?.items.map(({ id }) => id), kind, values]}`;
  const [{ value: saved, error, busy }, submit] =
    useJob<Awaited<ReturnType<typeof save>>>(question);
  if (!scope) return <p class="hint">Open a file to save from it.</p>;
  const hasQuantised = scope.items.some((item) => item.quantisation);
  const quantised = values === "dequantised" ? "real" : keepsParams ? "kept" : "bare";
  const filename = `${fileStem(scope.stem)}.${EXTENSIONS[kind] ?? kind}`;
  return (
    <>
      <Choice
        label="What"
        value={scope.id}
        options={offered.map(({ id, text }) => [id, text] as const)}
        onChange={setScopeId}
      />
      <div class="row">
        <Choice
          label="File type"
          value={kind}
          options={scope.kinds.map((each) => [each, KIND_NAMES[each] ?? `.${each}`] as const)}
          onChange={setKind}
        />
        {hasQuantised && (
          <Choice
            label="Quantised values"
            value={values}
            options={["stored", "dequantised"]}
            onChange={(values) => setValues({ kind, values })}
          />
        )}
        <button
          type="button"
          class="primary"
          aria-disabled={busy}
          onClick={() => busy || submit(() => save(scope, quantised, kind, filename))}
        >
          Save
        </button>
      </div>
      {hasQuantised && quantised === "real" && !keepsParams && (
        <p class="hint">This file type has no place for a scale, so it gets the real values.</p>
      )}
      {hasQuantised && quantised === "bare" && (
        <Warning message="The file gets the integers without their quant params, so the real values cannot be had from it. A .safetensors file keeps both." />
      )}
      <Problem message={error} />
      <div class="stack" role="status" aria-busy={busy}>
        {saved && <p class="hint">{saved.note}</p>}
        {saved?.warnings.map((warning) => (
          <Warning message={warning} />
        ))}
      </div>
      <Snippet
        code={
          scope.model
            ? onnxSnippet(scope.model, filename)
            : savingSnippet(scope.items, quantised, kind, filename)
        }
      />
    </>
  );
}
