// The JavaScript that does in the user's own page what the workbench has done.
import type { FedInput } from "./predicting.js";
import type { Group, Item, ModelGroup, Source } from "./types.js";
import { groupById } from "./workspace.js";

const quote = JSON.stringify;
const START = 'import { load } from "mstensor";\n\nconst rt = await load();';

function literal(value: unknown): string {
  if (Array.isArray(value)) return `[${value.map(literal).join(", ")}]`;
  if (typeof value !== "object" || !value) return quote(value);
  const fields = Object.entries(value).map(([key, each]) => `${key}: ${literal(each)}`);
  return `{ ${fields.join(", ")} }`;
}

function fetched(filename: string, as: "arrayBuffer" | "blob"): string {
  return `await (await fetch(${quote(encodeURIComponent(filename))})).${as}()`;
}

/** How the editor's code ran, from export.py. */
export interface Recipe {
  module: string;
  described: boolean;
  keys: string[];
}

/** The array that holds a source's tensors. */
const arrayOf = (source: Source) => `${source.script ? "results" : "file"}${source.id}`;

function reading(source: Source, { image, items }: Group): string {
  const { id, filename, hints } = source;
  const { name, shape, dtype } = items[0] as Item;
  if (image) {
    const options = { name, channels: shape[3] === 4 ? "RGBA" : "RGB", dtype, format: "NHWC" };
    return `const blob${id} = ${fetched(filename, "blob")};
const ${arrayOf(source)} = [await rt.fromImage(blob${id}, ${literal(options)})];`;
  }
  const options = { filename, ...hints, ...(hints.kind === "raw" && { shape, dtype }) };
  return `const bytes${id} = ${fetched(filename, "arrayBuffer")};
const ${arrayOf(source)} = await rt.read(bytes${id}, ${literal(options)});`;
}

/** The statements that read or compute the items, and for each item an expression. */
function gathering(items: readonly Item[], real: boolean) {
  const statements = new Set<string>();
  const expressions = items.map((item) => {
    const { source, name, shape, dtype } = item;
    const group = groupById(item.groupId);
    const script = source.script ?? (group?.source && [reading(source, group)]);
    if (!script) {
      const variable = `tensor${source.id}_${item.index}`;
      statements.add(`// Zeroed: setData fills it with your own values.
const ${variable} = rt.tensor(${literal({ name, shape, dtype })});`);
      return variable;
    }
    for (const statement of script) statements.add(statement);
    // Of a model's tensors, `read` gives the constants alone.
    const tensor = `${arrayOf(source)}[${group?.graph ? group.items.indexOf(item) : item.index}]`;
    return real && item.quantisation ? `rt.ops.dequantize(${tensor})` : tensor;
  });
  return { statements: [...statements], expressions };
}

export function computingScript({ id }: Source, recipe: Recipe, open: readonly Item[]): string[] {
  const keys = new Set(recipe.keys);
  const used = open.filter(({ key }) => keys.has(key));
  const { statements, expressions } = gathering(used, false);
  const given = `{ ${used.map(({ key }, index) => `${quote(key)}: ${expressions[index]}`).join(", ")} }`;
  return [
    ...statements,
    `const py${id} = await rt.module(\`
${recipe.module.replace(/[\\`$]/g, "\\$&")}
\`);
const results${id} = py${id}.compute(${recipe.described ? `${given}, ${given}` : given});`,
  ];
}

function downloading(filename: string): string {
  return `const link = document.createElement("a");
link.href = URL.createObjectURL(new Blob([saved]));
link.download = ${quote(filename)};
link.click();`;
}

export function savingSnippet(
  items: readonly Item[],
  real: boolean,
  kind: string,
  filename: string,
) {
  const { statements, expressions } = gathering(items, real);
  const group = groupById(items[0]?.groupId ?? "");
  const file = group?.source && arrayOf(group.source);
  const isWholeFile =
    group?.items.length === items.length &&
    expressions.every((each, index) => each === `${file}[${index}]`);
  const tensors = isWholeFile ? file : `[${expressions.join(", ")}]`;
  const write = `const saved = await rt.write(${tensors}, ${quote(kind)});`;
  return [START, ...statements, write, "", downloading(filename)].join("\n");
}

export function onnxSnippet(model: string, filename: string): string {
  return `${START}
const model = ${fetched(model, "arrayBuffer")};
const py = await rt.import("mstensor");
const saved = py.to_onnx(model);

${downloading(filename)}`;
}

export function predictionSnippet(model: ModelGroup, inputs: FedInput[]): string {
  const open = inputs.flatMap(({ feed }) => (feed.from === "tensor" ? feed.item : []));
  const { statements, expressions } = gathering(open, true);
  const shapes = inputs.map(({ tensor }) => tensor.shape);
  const isResized = model.graph.inputs.some(
    ({ shape }, index) => `${shape}` !== `${shapes[index]}`,
  );
  const filling = ({ feed, options }: FedInput, index: number) => {
    const { dtype, quantisation } = model.graph.inputs[index] as Item;
    const set = (tensor: string, from: string) => {
      if (from === dtype) return `inputs[${index}].setData(${tensor}.getData());`;
      if (quantisation)
        return `// inputs[${index}] takes rt.ops.quantize(${tensor}, itsQuantParams).`;
      return `inputs[${index}].setData(rt.ops.astype(${tensor}, ${quote(dtype)}).getData());`;
    };
    if (feed.from === "tensor") {
      const { item } = feed;
      return set(
        expressions[open.indexOf(item)] as string,
        item.quantisation ? "float32" : item.dtype,
      );
    }
    if (feed.from !== "image") return `// inputs[${index}] is zeroed; setData fills it.`;
    const image = feed.filename
      ? fetched(feed.filename, "blob")
      : 'document.querySelector("canvas")';
    const fields = Object.entries(options ?? {}).map(
      ([key, each]) => `  ${key}: ${literal(each)},`,
    );
    return [
      `const image${index} = ${image};`,
      `const pixels${index} = await rt.fromImage(image${index}, {`,
      ...fields,
      "});",
      set(`pixels${index}`, `${options?.dtype ?? "float32"}`),
    ].join("\n");
  };
  return [
    `import mindSporeLite from "mstensor/ohos";\n${START}`,
    `const bytes = ${fetched(model.source.filename, "arrayBuffer")};`,
    "const model = await mindSporeLite.loadModelFromBuffer(bytes);",
    ...(isResized ? [`model.resize(model.getInputs(), ${literal(shapes)});`] : []),
    "const inputs = model.getInputs();\n",
    ...statements,
    ...inputs.map(filling),
    "\nconst outputs = await model.predict(inputs);",
  ].join("\n");
}
