// The checks on what a program gives a model.
import { classOf, describe, label } from "../describe.js";
import type { Value } from "../engine/types.js";
import type { Plan, Port, Shapes } from "../models/types.js";
import { checkedBytes, viewBytes } from "../tensor/bytes.js";
import { elementType, Format } from "../tensor/dtypes.js";
import { elementsOf } from "../tensor/elements.js";
import { checkedMetadata, countElements, type Metadata } from "../tensor/metadata.js";
import { type MSTensor, Tensor } from "../tensor/tensor.js";

// Wide enough for a scale that went through float32 or was printed.
const SAME_SCALE = 1e-3;

export type PortMetadata = Metadata & Pick<Port, "layout">;

/** Whether there is one shape for each input, of its rank, that a tensor and the weights allow. */
export function areShapesFor({ inputs }: Plan, shapes: unknown): shapes is Shapes {
  if (!Array.isArray(shapes) || shapes.length !== inputs.length) return false;
  return inputs.every((port, index) => {
    try {
      const { shape } = checkedMetadata({ shape: shapes[index], dtype: port.dtype });
      const isAllowed = (length: number, axis: number) =>
        port.lengths[axis]?.includes(length) ?? length > 0;
      return shape.length === port.shape.length && shape.every(isAllowed);
    } catch {
      return false;
    }
  });
}

/** What is wrong with `inputs` as a list of `count` tensors, if anything is. */
export function listProblem(inputs: unknown, count: number): string | undefined {
  const expected = `expected an array of ${count} input tensor${count === 1 ? "" : "s"}`;
  if (!Array.isArray(inputs)) return `${expected}, got ${describe(inputs)}`;
  if (inputs.length !== count) return `${expected}, got ${inputs.length}`;
  const index = inputs.findIndex((input) => typeof input?.getData !== "function");
  return index < 0 ? undefined : `${expected}, got ${describe(inputs[index])} at index ${index}`;
}

/** A copy of the bytes of `source`, which must suit the model's `input`. */
export function copyInput(source: Pick<MSTensor, "getData">, input: PortMetadata): Value {
  const { name, shape, type } = input;
  if (shape.includes(-1)) {
    throw new TypeError(
      `${label(name)} has the dynamic shape ${text(shape)}; call resize, and then getInputs again`,
    );
  }
  const data = source.getData();
  const problem = classOf(source) === "MSTensor" && contradiction(source as MSTensor, input);
  let bytes: Uint8Array;
  try {
    bytes = checkedBytes(data, input, countElements(shape) * type.itemSize);
  } catch (error) {
    // Two byte counts do not say what to do.
    if (problem) (error as Error).message += `: ${problem}`;
    throw error;
  }
  if (problem) throw new TypeError(`${label(name)}: ${problem}`);
  // Ours has just made a copy; another's may hand out the memory that it keeps.
  const copy = source.getData === Tensor.prototype.getData ? bytes : new Uint8Array(bytes);
  return { shape, bytes: viewBytes(elementsOf(type, copy.buffer as ArrayBuffer)) };
}

function contradiction(tensor: MSTensor, input: PortMetadata): string | undefined {
  const problems = [typeProblem, layoutProblem, scaleProblem].map((find) => find(tensor, input));
  return problems.filter(Boolean).join(". Also ") || undefined;
}

function typeProblem(tensor: MSTensor, { type, shape }: Metadata): string | undefined {
  const given = elementType(tensor.dtype);
  if (given === type) return undefined;
  // uint8 stands for raw bytes, unless it is an image, or a whole array of the input's shape.
  const isWhole = `${tensor.shape}` === `${shape}`;
  const hasValues = isWhole && (type.itemSize > 1 || (type.name === "int8" && !isFlat(shape)));
  if (given.name === "uint8" && !hasValues && !isImage(tensor)) return undefined;
  const remedy = type.name.endsWith("int8")
    ? "ops.quantize and the input's quantParams, or with ops.astype"
    : `ops.astype(tensor, "${type.name}")`;
  return `expected ${type.name}, got ${given.name}; convert the tensor with ${remedy}`;
}

function layoutProblem(tensor: MSTensor, input: PortMetadata): string | undefined {
  const { shape } = tensor;
  const areImages = isImage(tensor) && isImage(input);
  const isComparable = areImages || tensor.dtype === input.type.dtype;
  if (!isComparable || isFlat(shape) || isFlat(input.shape)) return undefined;
  const problem = areImages && tensor.format !== input.format && formatProblem(tensor, input);
  if (problem) return problem;
  const [ours, theirs] = [longAxes(shape), longAxes(input.shape)];
  if (`${ours}` === `${theirs}`) return undefined;
  const expected = `expected the shape ${text(input.shape)}, got ${text(shape)}`;
  if (`${ours.sort()}` === `${theirs.sort()}`) {
    return `${expected}, its axes in another order; transpose the tensor, or resize the model`;
  }
  return areImages ? `${expected}; resize the image, or resize the model` : undefined;
}

/** For two images, of which one is NCHW and the other NHWC. */
function formatProblem({ shape, format }: MSTensor, input: PortMetadata): string | undefined {
  const [given, wanted] = format === Format.NCHW ? ["NCHW", "NHWC"] : ["NHWC", "NCHW"];
  // With one channel or one pixel, both layouts have one order.
  const isOneOrder = shape[given.indexOf("C")] === 1 || isFlat(shape.slice(1));
  if (isOneOrder || given === input.layout) return undefined;
  const isSameShape = `${shape}` === `${input.shape}`;
  return (
    `expected ${wanted} ${text(input.shape)}, got ${given} ${text(shape)}; pass ` +
    `{ format: "${wanted}" } to fromImage, or call ops.toFormat(tensor, "${wanted}")` +
    (isSameShape
      ? ". A reshape moves no data; if only the label is wrong, call ops.withFormat"
      : "")
  );
}

function scaleProblem({ quantParams, dtype }: MSTensor, input: Metadata): string | undefined {
  const [given, wanted] = [quantParams[0], input.quantParams[0]];
  if (!given || !wanted || dtype !== input.type.dtype) return undefined;
  const isSame = Math.abs(given.scale / wanted.scale - 1) < SAME_SCALE;
  if (isSame && given.zeroPoint === wanted.zeroPoint) return undefined;
  return (
    `expected scale ${wanted.scale} and zero point ${wanted.zeroPoint}, got ${given.scale} and ` +
    `${given.zeroPoint}; quantise with the input's own quantParams`
  );
}

const text = (shape: readonly number[]) => `[${shape.join(", ")}]`;
const longAxes = (shape: readonly number[]) => shape.filter((length) => length !== 1);
const isFlat = (shape: readonly number[]) => longAxes(shape).length < 2;
const isImage = ({ shape, format }: Pick<Metadata, "shape" | "format">) =>
  shape.length === 4 && (format === Format.NCHW || format === Format.NHWC);
