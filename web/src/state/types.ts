/** What a file cannot tell of itself. */
export type Hints =
  { kind?: undefined } | { kind: "record" } | { kind: "raw"; shape: string; dtype: string };

/** Bytes that the page keeps, so that any worker can be given them again. */
export interface Source {
  readonly id: number;
  readonly filename: string;
  readonly blob: Blob;
  readonly hints: Hints;
  /** For results of Python: the JavaScript statements that compute them. */
  script?: string[];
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
}

export interface Operator {
  readonly name: string;
  readonly type: string;
  readonly inputs: string[];
  readonly outputs: string[];
}

export interface Graph {
  readonly version: string;
  readonly inputs: Row[];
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
  readonly image?: Blob;
}

export type ModelGroup = Group & { readonly source: Source; readonly graph: Graph };

/** How Python names a tensor. */
export const refOf = (item: Item) => [item.source.id, item.index];
