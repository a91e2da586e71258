// Whole programs that do in the user's own page what the workbench has done.
import { fetching, gathering, IMPORT_OHOS, literal, running } from "./scripts.js";
import type { FedInput, Item, ModelGroup, Quantised, Source, Step } from "./types.js";
import { groupById } from "./workspace.js";

function program(steps: readonly Step[], ...rest: string[]): string {
  const statements = new Set(steps.filter((step) => typeof step === "string"));
  const imports = statements.delete(IMPORT_OHOS) ? [IMPORT_OHOS] : [];
  const files = steps.filter((step) => typeof step !== "string");
  const start = [...imports, 'import { load } from "mstensor";', "", "const rt = await load();"];
  return [[...start, ...fetches(files)].join("\n"), ...statements, ...rest].join("\n\n");
}

/** Files of one name are fetched under several, numbered in the order in which they were opened. */
function fetches(files: Exclude<Step, string>[]): string[] {
  const distinct = [...new Map(files.map((file) => [file.variable, file])).values()];
  const taken = new Set(distinct.map(({ filename }) => filename));
  const used = new Set<string>();
  return distinct
    .sort((a, b) => a.order - b.order)
    .map(({ variable, filename, as }) => {
      let name = filename;
      for (let copy = 2; used.has(name) || (name !== filename && taken.has(name)); copy++) {
        name = filename.replace(/(\.[^./]*)?$/, ` (${copy})$&`);
      }
      used.add(name);
      const url = literal(name.split("/").map(encodeURIComponent).join("/"));
      const note = name === filename ? "" : "// Opened after a namesake, so serve it as this.\n";
      return `${note}const ${variable} = await (await fetch(${url})).${as}();`;
    });
}

function downloading(filename: string): string {
  return `const link = document.createElement("a");
link.href = URL.createObjectURL(new Blob([saved]));
link.download = ${literal(filename)};
link.click();`;
}

export function savingSnippet(
  items: readonly Item[],
  quantised: Quantised,
  kind: string,
  filename: string,
): string {
  const { steps, tensors } = gathering(items, quantised === "real");
  const group = groupById(items[0]?.groupId ?? "");
  const file = `file${group?.source?.id}`;
  const names = uniqueNames(items);
  const named = tensors.map((tensor, at) => {
    const { name, quantisation } = items[at] as Item;
    const isBare = quantisation && quantised === "bare";
    const values = isBare ? `rt.ops.withQuantParams(${tensor}, [])` : tensor;
    return names[at] === name ? values : `rt.ops.rename(${values}, ${literal(names[at])})`;
  });
  const isWholeFile =
    group?.items.length === items.length && named.every((each, at) => each === `${file}[${at}]`);
  const all = isWholeFile ? file : `[${named.join(", ")}]`;
  const write = `const saved = await rt.write(${all}, ${literal(kind)});`;
  return program(steps, write, downloading(filename));
}

/** As transfer.py names the tensors of one file. */
function uniqueNames(items: readonly Item[]): string[] {
  if (items.length === 1) return items.map(({ name }) => name);
  const names = new Set<string>();
  for (const item of items) {
    const stem = item.name || "tensor";
    let name = stem;
    for (let copy = 2; names.has(name); copy++) name = `${stem}_${copy}`;
    names.add(name);
  }
  return [...names];
}

export function onnxSnippet(model: Source, filename: string): string {
  const file = fetching(model);
  const convert = `const py = await rt.import("mstensor");
const saved = py.to_onnx(${file.variable});`;
  return program([file], convert, downloading(filename));
}

export function predictionSnippet(
  model: ModelGroup,
  inputs: readonly FedInput[],
  keepsLayers: boolean,
): string {
  const { steps, body } = running(model, inputs, keepsLayers);
  return program(steps, body);
}
