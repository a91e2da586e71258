import type { MSTensor } from "mstensor";

export type Layout = "NCHW" | "NHWC";

/** What a file cannot tell of itself. */
export type Hints =
  | { kind?: undefined }
  | { kind: "record" }
  | { kind: "raw"; shape: string; dtype: string; layout: Layout | "" };

/** A JavaScript statement, or a file to fetch into a variable. */
export type Step =
  string | { variable: string; filename: string; as: "arrayBuffer" | "blob"; order: number };

/** The steps that make some tensors, and an expression for each. */
export interface Script {
  readonly steps: readonly Step[];
  readonly tensors: readonly string[];
}

/** Bytes that the page keeps, so that any worker can be given them again. */
export interface Source {
  readonly id: number;
  readonly filename: string;
  readonly blob: Blob;
  readonly hints: Hints;
  /** How the user's own page gets these tensors. */
  script: Script;
  /** The file itself, if `blob` holds its decoded pixels. */
  image?: Blob;
  /** For results: what they were made from. */
  note?: string;
  isDifference?: boolean;
  isSample?: boolean;
  closed?: boolean;
}

/** A tensor's metadata, from listing.py. */
export interface Row {
  readonly index: number;
  readonly name: string;
  readonly shape: number[] | null;
  readonly dtype: string;
  readonly dtypeNumber: number;
  readonly format: string;
  readonly formatNumber: number;
  readonly elementNum: number;
  readonly dataSize: number;
  readonly quantisation: string;
  readonly problem?: string | null;
  /** For an intermediate tensor: what computed it. */
  readonly operator?: Operator;
}

export interface Input extends Row {
  /** If it has four axes. */
  readonly layout: Layout | null;
}

export interface Operator {
  readonly number: number;
  readonly name: string;
  readonly type: string;
  readonly inputs: string[];
  readonly outputs: string[];
  /** The indices of the inputs that are constants. */
  readonly weights: number[];
}

export interface Graph {
  readonly version: string;
  readonly inputs: Input[];
  readonly outputs: Row[];
  readonly operators: Operator[];
}

/** A tensor in the list. */
export interface Item extends Row {
  readonly id: string;
  /** Unique among the open tensors: its name in Python's `tensors`. */
  readonly key: string;
  readonly shape: number[];
  readonly source: Source;
  readonly groupId: string;
}

/** An open file, or the results of one tool. */
export interface Group {
  readonly id: string;
  readonly title: string;
  readonly items: readonly Item[];
  readonly source?: Source;
  readonly graph?: Graph | null;
  /** What the file's reader left out. */
  readonly omissions?: readonly string[];
}

export type ModelGroup = Group & { readonly source: Source; readonly graph: Graph };

/** What model_io.py turns into `fromImage`'s options. */
export type Preprocessing = Record<
  "fit" | "pad" | "resample" | "library" | "order" | "range" | "layout" | "mean" | "std",
  string
>;

/** Where an input's values come from. */
export type Feed =
  | { from: "zeros" }
  | { from: "random" }
  | { from: "tensor"; item: Item; layout?: Layout }
  | { from: "image"; title: string; source: Source; choices: Preprocessing }
  | { from: "drawing"; url: string; choices: Preprocessing };

/** Whether a file gets a quantised tensor as it is, its real values, or its integers alone. */
export type Quantised = "kept" | "real" | "bare";

/** What `rt.tensor` takes, but the data. */
export type Spec = { shape: number[] };

/** An input that is ready. `calls` of `rt.ops` make its values from `given`. */
export interface FedInput {
  readonly tensor: MSTensor;
  readonly spec: Spec;
  readonly title: string;
  readonly given: Script;
  readonly calls: [name: string, ...rest: unknown[]][];
}

/** How Python names a tensor. */
export const refOf = (item: Item) => [item.source.id, item.index];
