// The JavaScript statements that make each tensor again, in a page that has `rt`.
import type { FedInput, Item, ModelGroup, Row, Script, Source, Spec, Step } from "./types.js";

export const IMPORT_OHOS = 'import mindSporeLite from "mstensor/ohos";';

export function literal(value: unknown): string {
  if (Array.isArray(value)) return `[${value.map(literal).join(", ")}]`;
  if (typeof value === "string") return JSON.stringify(value);
  if (typeof value !== "object" || !value) return `${value}`;
  return `{ ${fieldsOf(value).join(", ")} }`;
}

const fieldsOf = (value: object) =>
  Object.entries(value).map(([key, each]) => `${key}: ${literal(each)}`);
const template = (text: string) => `\`${text.replace(/[\\`$]/g, "\\$&")}\``;
const pythonModule = (variable: string, source: string) =>
  `const ${variable} = await rt.module(${template(`\n${source}`)});`;
const ownModule = (variable: string, name: string) =>
  pythonModule(variable, PYTHON_FILES[`workbench/${name}.py`] as string);

export function fetching({ id, filename, image }: Source) {
  const as = image ? "blob" : "arrayBuffer";
  return {
    variable: `${image ? "blob" : "bytes"}${id}`,
    filename,
    as,
    order: id,
  } as const satisfies Step;
}

export function readingScript(source: Source, rows: readonly Row[]): Script {
  const { id, filename, hints, image } = source;
  const { name, shape, dtype } = rows[0] ?? {};
  const file = fetching(source);
  let read = `await rt.read(${file.variable}, ${literal({ filename, ...hints })})`;
  if (image) {
    const options = { name, channels: shape?.[3] === 4 ? "RGBA" : "RGB", dtype, format: "NHWC" };
    read = `[await rt.fromImage(${file.variable}, ${literal(options)})]`;
  } else if (hints.kind === "raw") {
    read = `await rt.read(${file.variable}, ${literal({ filename, kind: "raw", shape, dtype })})`;
    if (hints.layout) read = `[rt.ops.withFormat((${read})[0], ${literal(hints.layout)})]`;
  }
  // Of a model's tensors, `read` gives the constants alone.
  const tensors: string[] = [];
  for (const [place, { index }] of rows.entries()) tensors[index] = `file${id}[${place}]`;
  return { steps: [file, `const file${id} = ${read};`], tensors };
}

/** With `real`, quantised ones are dequantised. */
export function gathering(items: readonly Item[], real: boolean): Script {
  const tensors = items.map(({ source, index, quantisation }) => {
    const tensor = source.script.tensors[index] as string;
    return real && quantisation ? `rt.ops.dequantize(${tensor})` : tensor;
  });
  const sources = new Set(items.map(({ source }) => source));
  return { steps: [...new Set([...sources].flatMap(({ script }) => script.steps))], tensors };
}

/** `read` are the tensors that the code took, and `listed` those whose names it saw. */
export function computingScript(
  { id }: Source,
  code: string,
  results: string[],
  read: readonly Item[],
  listed: readonly Item[],
): Script {
  const { steps, tensors } = gathering(read, false);
  const given = read.map(({ key }, index) => {
    // Only as a computed key is this one a property like any other.
    const property = key === "__proto__" ? `[${literal(key)}]` : literal(key);
    return `${property}: ${tensors[index]}`;
  });
  const names = listed.length ? `, ${literal(listed.map(({ key }) => key))}` : "";
  const run = `script.run(code${id}, { ${given.join(", ")} }, ${literal(results)}${names})`;
  return {
    steps: [
      ...steps,
      ownModule("script", "rerun"),
      `const code${id} = ${template(code)};\nconst results${id} = ${run};`,
    ],
    tensors: results.map((_, index) => `results${id}[${index}]`),
  };
}

export function differenceScript({ id }: Source, a: Item, b: Item, name: string): Script {
  const { steps, tensors } = gathering([a, b], true);
  const subtract = `const difference${id} = comparing.difference(${tensors.join(", ")}, ${literal(name)});`;
  return {
    steps: [...steps, ownModule("comparing", "difference"), subtract],
    tensors: [`difference${id}`],
  };
}

const SEEDED = `import numpy as np

def values(seed, shape, whole=False):
    found = np.random.default_rng(seed).random(shape)
    return np.asarray(found.round()) if whole else found
`;

/** Zeros, or with a seed what model_io.py draws. */
export function blankScript(shape: number[], seed: number | undefined, whole: boolean): Script {
  if (seed === undefined) {
    return { steps: [], tensors: [`rt.tensor(${literal({ shape, dtype: "float64" })})`] };
  }
  const values = `seeded.values(${seed}, ${literal(shape)}${whole ? ", true" : ""})`;
  return { steps: [pythonModule("seeded", SEEDED)], tensors: [values] };
}

function fromImage(image: string, options: object): string {
  const fields = fieldsOf(options).map((field) => `  ${field},\n`);
  return `await rt.fromImage(${image}, {\n${fields.join("")}})`;
}

export function imageScript(source: Source, options: object): Script {
  const file = fetching(source);
  return { steps: [file], tensors: [fromImage(file.variable, options)] };
}

export function drawingScript(url: string, options: object): Script {
  const drawing = `\n  // Your drawing. A canvas can take its place.\n  await (await fetch(${literal(url)})).blob()`;
  return { steps: [], tensors: [fromImage(drawing, options)] };
}

/** What a run needs first, and the statements that end in `inputs` and `outputs`. */
export function running(model: ModelGroup, inputs: readonly FedInput[], keepsLayers: boolean) {
  const file = fetching(model.source);
  const steps = [IMPORT_OHOS, file, ...inputs.flatMap(({ given }) => given.steps)];
  if (keepsLayers) steps.push('const layers = await rt.import("mstensor.layers");');
  const bytes = keepsLayers ? `layers.with_every_output(${file.variable})` : file.variable;
  const shapes = inputs.map(({ spec }) => spec.shape);
  const isResized = model.graph.inputs.some(({ shape }, at) => `${shape}` !== `${shapes[at]}`);
  const filling = ({ given, calls }: FedInput, at: number) => [
    `${calls.length ? "let" : "const"} input${at} = ${given.tensors[0]};`,
    ...calls.map(
      ([name, ...rest]) =>
        `input${at} = rt.ops.${name}(${[`input${at}`, ...rest.map(literal)].join(", ")});`,
    ),
    `inputs[${at}].setData(input${at}.getData());`,
  ];
  const body = [
    ...(keepsLayers
      ? ["// Its outputs are all the tensors that it computes, in graph order."]
      : []),
    `const model = await mindSporeLite.loadModelFromBuffer(${bytes});`,
    ...(isResized ? [`model.resize(model.getInputs(), ${literal(shapes)});`] : []),
    "const inputs = model.getInputs();",
    ...inputs.flatMap(filling),
    "const outputs = await model.predict(inputs);",
  ];
  return { steps, body: body.join("\n") };
}

/** Its `tensors` are the outputs. */
export function runScript(
  { id }: Source,
  model: ModelGroup,
  inputs: readonly FedInput[],
  outputs: readonly Spec[],
  keepsLayers: boolean,
): Script & { inputs: string[] } {
  const { steps, body } = running(model, inputs, keepsLayers);
  const inner = `${body}\nreturn { inputs, outputs };`.replace(/^/gm, "  ");
  const described = (kind: string) => (spec: Spec, at: number) =>
    `rt.tensor({ ${fieldsOf(spec).join(", ")}, data: run${id}.${kind}[${at}].getData() })`;
  return {
    steps: [...steps, `const run${id} = await (async () => {\n${inner}\n})();`],
    inputs: inputs.map(({ spec }) => spec).map(described("inputs")),
    tensors: outputs.map(described("outputs")),
  };
}
