// The JavaScript that does in the user's own page what the workbench has done.
import type { FedInput } from "./predicting.js";
import type { Group, Item, ModelGroup } from "./types.js";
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

/** Statements that leave the group's tensors in the array `name`. */
function reading(name: string, group: Group): string {
  const [first] = group.items;
  if (!group.source || !first) {
    const specs = group.items.map(
      ({ name, shape, dtype }) => `  rt.tensor(${literal({ name, shape, dtype })}),\n`,
    );
    return `// Zeroed: setData fills them with your own results.\nconst ${name} = [\n${specs.join("")}];`;
  }
  const { filename, hints } = group.source;
  const { shape, dtype } = first;
  if (group.image) {
    const channels = shape[3] === 4 ? "RGBA" : "RGB";
    const options = literal({ name: first.name, channels, dtype, format: "NHWC" });
    const image = `const ${name}Image = ${fetched(filename, "blob")};`;
    return `${image}\nconst ${name} = [await rt.fromImage(${name}Image, ${options})];`;
  }
  const options = literal({ filename, ...hints, ...(hints.kind === "raw" && { shape, dtype }) });
  const bytes = `const ${name}Bytes = ${fetched(filename, "arrayBuffer")};`;
  return `${bytes}\nconst ${name} = await rt.read(${name}Bytes, ${options});`;
}

/** The statements that read the items' files, and for each item an expression. */
function gathering(items: readonly Item[], real: boolean) {
  const chosen = new Set(items);
  const parts = [...new Set(items.map((item) => item.groupId))].map((id, place) => {
    const whole = groupById(id) as Group;
    const group = whole.source
      ? whole
      : { ...whole, items: whole.items.filter((each) => chosen.has(each)) };
    const name = `tensors${place ? place + 1 : ""}`;
    return { name, group, places: new Map(group.items.map((item, index) => [item, index])) };
  });
  const expressions = items.map((item) => {
    const { name, places, group } = parts.find((part) =>
      part.places.has(item),
    ) as (typeof parts)[0];
    const tensor = `${name}[${places.get(item)}]`;
    return real && item.quantisation && group.source ? `rt.ops.dequantize(${tensor})` : tensor;
  });
  return { statements: parts.map(({ name, group }) => reading(name, group)), expressions };
}

function downloading(filename: string): string {
  return `const link = document.createElement("a");
link.href = URL.createObjectURL(new Blob([saved]));
link.download = ${quote(filename)};
link.click();`;
}

export function savingSnippet(items: readonly Item[], real: boolean, kind: string, file: string) {
  const { statements, expressions } = gathering(items, real);
  const isWholeFile =
    groupById(items[0]?.groupId ?? "")?.items.length === items.length &&
    expressions.every((each, index) => each === `tensors[${index}]`);
  const tensors = isWholeFile ? "tensors" : `[${expressions.join(", ")}]`;
  const write = `const saved = await rt.write(${tensors}, ${quote(kind)});`;
  return [START, ...statements, write, "", downloading(file)].join("\n");
}

export function onnxSnippet(model: string, file: string): string {
  return `${START}
const model = ${fetched(model, "arrayBuffer")};
const py = await rt.module("from mstensor import to_onnx\\n__all__ = ['to_onnx']");
const saved = py.to_onnx(model);

${downloading(file)}`;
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
    `const file = ${fetched(model.source.filename, "arrayBuffer")};`,
    "const model = await mindSporeLite.loadModelFromBuffer(file);",
    ...(isResized ? [`model.resize(model.getInputs(), ${literal(shapes)});`] : []),
    "const inputs = model.getInputs();\n",
    ...statements,
    ...inputs.map(filling),
    "\nconst outputs = await model.predict(inputs);",
  ].join("\n");
}
