// The types that describe a Python module to TypeScript. `mstensor types` writes files of them.
import type { TypedArray } from "../tensor/elements.js";
import type { MSTensor } from "../tensor/tensor.js";

/** A value whose Python type is not known here. */
// biome-ignore lint/suspicious/noExplicitAny: Python's types are not known here
export type PyValue = any;

/** What Python receives as an ndarray. */
export type TensorLike = MSTensor | TypedArray | ImageData | ImageBitmap | VideoFrame;

/** How the calls of a module or object are made. */
export interface CallOptions {
  /**
   * Stops them. One that waits never starts, and one that runs gets a KeyboardInterrupt. Both
   * reject with the signal's reason.
   */
  signal?: AbortSignal;
  /** A new call replaces the waiting call of the same function, which rejects with an AbortError. */
  latest?: boolean;
}

// Only for the compiler, which reads a type's parameters back from them.
declare const CALL: unique symbol;
declare const CLASS: unique symbol;
declare const ATTRIBUTES: unique symbol;

/**
 * Every way to give only the first few of `Args`.
 * @inline
 */
type Leading<Args extends unknown[]> = Args extends []
  ? []
  : Args extends [unknown?, ...infer Rest]
    ? [Args, Rest] extends [Rest, Args]
      ? Args
      : [] | [Args[0], ...Leading<Rest>]
    : [];

/**
 * The part of `T` that is a file, or an array of them.
 * @inline
 */
type OnlyFiles<T> = unknown extends T
  ? never
  : T extends Blob
    ? T
    : T extends readonly (infer Item)[]
      ? [Extract<Item, Blob>] extends [never]
        ? never
        : readonly Extract<Item, Blob>[]
      : never;

/**
 * Every way to give `Args` with a file among them.
 * @inline
 */
type WithFile<Args extends unknown[]> = Args extends []
  ? never
  : Args extends [unknown?, ...infer Rest]
    ? [OnlyFiles<Args[number]>] extends [never]
      ? never
      :
          | ([OnlyFiles<Args[0]>] extends [never] ? never : [OnlyFiles<Args[0]>, ...Rest])
          | ([Args, Rest] extends [Rest, Args] ? never : [Args[0], ...WithFile<Rest>])
    : never;

/**
 * Every way to give `Keywords` with a file among them.
 * @inline
 */
type WithFileKeyword<Keywords> = {
  [Key in keyof Keywords]-?: [OnlyFiles<Keywords[Key]>] extends [never]
    ? never
    : Keywords & Record<Key, OnlyFiles<Keywords[Key]>>;
}[keyof Keywords];

/** A Python function or method. */
export interface PyFunction<
  Args extends unknown[] = PyValue[],
  Result = PyValue,
  Keywords = Record<string, PyValue>,
> {
  /** A call waits for the files that it is given, on this thread too. */
  (...args: WithFile<Args>): Promise<Awaited<Result>>;
  /** Calls it with positional arguments. */
  (...args: Args): Result;
  /** The same call with a file, and an object of keyword arguments last. */
  withKeywords(
    ...args: [...WithFile<Leading<Args>>, Keywords] | [...Leading<Args>, WithFileKeyword<Keywords>]
  ): Promise<Awaited<Result>>;
  /** The same call, with an object of keyword arguments last. */
  withKeywords(...args: [...Leading<Args>, Keywords]): Result;
  /** Absent at run time. */
  readonly [CALL]?: (args: Args, keywords: Keywords) => Result;
}

/** A Python class. Calling it makes an instance, with or without `new`. */
export interface PyClass<
  Args extends unknown[] = PyValue[],
  Instance = PyValue,
  Keywords = Record<string, PyValue>,
> extends PyFunction<Args, Instance, Keywords> {
  /** The same as calling it with a file. */
  new (...args: WithFile<Args>): Promise<Awaited<Instance>>;
  /** The same as calling it. */
  new (...args: Args): Instance;
  /** Absent at run time. */
  readonly [CLASS]?: true;
}

/** @inline */
type Attribute<Attributes, Name, Otherwise> = Name extends keyof Attributes
  ? Attributes[Name]
  : Otherwise;

/** A handle on a Python object. `Attributes` holds the types of those that are known. */
export interface PyHandle<Attributes = unknown> extends Disposable {
  /** Reads an attribute. */
  $get<Name extends (keyof Attributes & string) | (string & {})>(
    name: Name,
  ): Attribute<Attributes, Name, unknown>;
  /** Sets an attribute. Its annotation counts, as a parameter's does. */
  $set<Name extends (keyof Attributes & string) | (string & {})>(
    name: Name,
    value: Given<Attribute<Attributes, Name, unknown>>,
  ): void;
  /**
   * The same object, whose calls have these options.
   * @example await py.$with({ signal }).synthesize(text)
   */
  $with(options: CallOptions): this;
  /** Lets the object go. Harmless twice; later calls throw a DisposedError. */
  $dispose(): void;
  /** Absent at run time. */
  readonly [ATTRIBUTES]?: Attributes;
}

/**
 * What may be given for a value that comes back as `T`.
 * @inline
 */
type Given<T> = T extends MSTensor
  ? TensorLike
  : T extends PyHandle | AnyFunction | ArrayBuffer
    ? T
    : T extends object
      ? T extends infer Contents & Disposable
        ? { [Key in keyof Contents]: Given<Contents[Key]> }
        : { [Key in keyof T]: Given<T[Key]> }
      : T;

/** A handle on a Python async generator, or another object for `for await`. */
export interface PyAsyncIterable<Item = unknown, Attributes = unknown>
  extends PyHandle<Attributes>,
    AsyncIterable<Item> {}

/** A handle on a Python generator, range, set or other iterable. */
export interface PyIterable<Item = unknown, Attributes = unknown>
  extends PyAsyncIterable<Item, Attributes>,
    Iterable<Item> {}

/** A handle on a module or other Python object. Its public callables are its methods. */
export type PyObject = Disposable & {
  /** Reads an attribute. */
  $get(name: string): PyValue;
  /** Sets an attribute. Its annotation counts, as a parameter's does. */
  $set(name: string, value: PyValue): PyValue;
  /**
   * The same object, whose calls have these options.
   * @example await py.$with({ signal }).synthesize(text)
   */
  $with(options: CallOptions): PyObject;
  /** Lets the object go. Harmless twice; later calls throw a DisposedError. */
  $dispose(): void;
} & { readonly [method: string]: PyValue };

/** The handle on a module whose interface is `T`. Where `T` is not given, a PyObject. */
export type PyModule<T, Remote extends boolean = false> = unknown extends T
  ? PyObject
  : Remote extends true
    ? InWorker<WithHandle<T>>
    : WithHandle<T>;

/** @inline */
type AnyFunction = (...args: never) => unknown;
type HandleKey = keyof PyHandle | typeof Symbol.iterator | typeof Symbol.asyncIterator;

/**
 * An interface written by hand has plain methods, and lacks a handle's own.
 * @inline
 */
type WithHandle<T> = T extends { $dispose(): void }
  ? T
  : PyHandle & {
      readonly [Key in keyof T]: T[Key] extends { withKeywords: unknown }
        ? T[Key]
        : T[Key] extends (...args: infer Args) => infer Result
          ? PyFunction<Args, Result>
          : T[Key];
    };

/** A value of type `T` as a worker gives it: each call into Python is a promise. */
export type InWorker<T> = unknown extends T
  ? T
  : T extends Data
    ? T
    : T extends { $dispose(): void }
      ? string extends keyof T
        ? T
        : WorkerHandle<T>
      : T extends AnyFunction
        ? WorkerFunction<T>
        : T extends infer Contents & Disposable
          ? { [Key in keyof Contents]: InWorker<Contents[Key]> } & Disposable
          : { [Key in keyof T]: InWorker<T[Key]> };

/** What a worker takes for a parameter of type `T`: its own handles, and callbacks for them. */
type ToWorker<T> = unknown extends T
  ? T
  : T extends Data
    ? T
    : T extends { $dispose(): void }
      ? InWorker<T>
      : T extends (...args: infer Args) => infer Result
        ? (
            ...args: { [Key in keyof Args]: InWorker<Args[Key]> }
          ) => ToWorker<Awaited<Result>> | PromiseLike<ToWorker<Awaited<Result>>> | Ignored<Result>
        : { [Key in keyof T]: ToWorker<T[Key]> };

// A callback declared to return nothing may return anything.
// biome-ignore lint/suspicious/noConfusingVoidType: the return type of a callback
type Ignored<Result> = [Result] extends [void] ? unknown : never;

/**
 * What is the same on both sides.
 * @inline
 */
type Data =
  | Exclude<TensorLike, ImageData>
  | Pick<ImageData, "colorSpace">
  | Blob
  | ArrayBufferLike
  | ArrayBufferView
  | string
  | number
  | bigint
  | boolean
  | null
  // biome-ignore lint/suspicious/noConfusingVoidType: what a function may return
  | void;

type Later<T> = Promise<InWorker<Awaited<T>>>;
type ArgsToWorker<Args extends unknown[]> = { [Key in keyof Args]: ToWorker<Args[Key]> };

/** @inline */
type WorkerFunction<T> = typeof CALL extends keyof T
  ? NonNullable<T[typeof CALL]> extends (
      args: infer Args extends unknown[],
      keywords: infer Keywords,
    ) => infer Result
    ? typeof CLASS extends keyof T
      ? PyClass<ArgsToWorker<Args>, Later<Result>, ToWorker<Keywords>>
      : PyFunction<ArgsToWorker<Args>, Later<Result>, ToWorker<Keywords>>
    : never
  : T extends (...args: infer Args) => infer Result
    ? PyFunction<ArgsToWorker<Args>, Later<Result>>
    : unknown;

/** @inline */
type WorkerHandle<T> = WorkerMembers<
  T extends { readonly [ATTRIBUTES]?: infer Attributes } ? Attributes : unknown
> & {
  readonly [Key in keyof T as Exclude<Key, HandleKey | keyof PyClass>]: InWorker<T[Key]>;
} & (T extends AnyFunction ? WorkerFunction<T> : unknown) &
  (T extends AsyncIterable<infer Item> | Iterable<infer Item>
    ? AsyncIterable<InWorker<Item>>
    : unknown);

interface WorkerMembers<Attributes> extends Disposable {
  /** Reads an attribute. */
  $get<Name extends (keyof Attributes & string) | (string & {})>(
    name: Name,
  ): Later<Attribute<Attributes, Name, unknown>>;
  /** Sets an attribute. Its annotation counts, as a parameter's does. */
  $set<Name extends (keyof Attributes & string) | (string & {})>(
    name: Name,
    value: ToWorker<Given<Attribute<Attributes, Name, unknown>>>,
  ): Promise<void>;
  /**
   * The same object, whose calls have these options.
   * @example await py.$with({ signal }).synthesize(text)
   */
  $with(options: CallOptions): this;
  /** Lets the object go. Harmless twice; later calls throw a DisposedError. */
  $dispose(): void;
}
