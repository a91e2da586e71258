import { useState } from "preact/hooks";
import { withProgress } from "../../state/activity.js";
import { shownItems } from "../../state/listing.js";
import { collect, inspector } from "../../state/python.js";
import { onnxSnippet, savingSnippet } from "../../state/snippets.js";
import { type Item, refOf, type Source } from "../../state/types.js";
import { selectedGroup, selectedItem, tool } from "../../state/workspace.js";
import { Choice, Problem, Snippet, Warning } from "../controls.js";
import { counted, sizeText } from "../format.js";
import { useJob } from "../hooks.js";
import { clipped } from "../names.js";

const EXTENSIONS: Record<string, string> = { raw: "bin" };
const KIND_NAMES: Record<string, string> = { raw: "raw bytes", record: "tensor record" };
const KINDS_OF_MANY = ["safetensors", "npz"];
// File systems allow 255 bytes, and a letter takes up to four.
const MAX_STEM_LETTERS = 60;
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

function save({ items, model }: Scope, real: boolean, kind: string, filename: string) {
  return withProgress(`Saving ${filename}`, async () => {
    const py = await inspector.holding(model ? [model] : items.map((item) => item.source));
    const { blob, reply } = await collect<string[] | null>((writePiece) =>
      model
        ? py.save_onnx(model.id, writePiece)
        : py.save_tensors(items.map(refOf), real, kind, writePiece),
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
  const [values, setValues] = useState("stored");
  const offered = tool.value === "Save" ? scopes() : [];
  const scope = offered.find(({ id }) => id === scopeId) ?? offered[0];
  const kind = scope?.kinds.find((each) => each === chosenKind) ?? scope?.kinds[0] ?? "";
  const question = `${[scope?.model?.id, scope?.items.map(({ id }) => id), kind, values]}`;
  const [{ value: saved, error, busy }, submit] =
    useJob<Awaited<ReturnType<typeof save>>>(question);
  if (!scope) return <p class="hint">Open a file to save from it.</p>;
  const real = values === "dequantised";
  const stem = clipped(scope.stem, MAX_STEM_LETTERS).replace(/[^\p{L}\p{N}._-]+/gu, "_");
  const filename = `${stem}.${EXTENSIONS[kind] ?? kind}`;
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
        {scope.items.some((item) => item.quantisation) && (
          <Choice
            label="Quantised values"
            value={values}
            options={["stored", "dequantised"]}
            onChange={setValues}
          />
        )}
        <button
          type="button"
          class="primary"
          onClick={() => submit(() => save(scope, real, kind, filename))}
        >
          Save
        </button>
      </div>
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
            : savingSnippet(scope.items, real, kind, filename)
        }
      />
    </>
  );
}
