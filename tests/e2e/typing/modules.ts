// Compiled, never run: what a typed module is on a page and in a worker.
import {
  DataType,
  type InWorker,
  load,
  type MSTensor,
  type PyAsyncIterable,
  type PyClass,
  type PyFunction,
  type PyHandle,
  type PyIterable,
  type PyObject,
  type Runtime,
  type TensorLike,
} from "mstensor";
import { spawn } from "mstensor/worker";

type Same<A, B> =
  (<T>() => T extends A ? 1 : 2) extends <T>() => T extends B ? 1 : 2 ? true : false;
/** Compiles only if the value's type is exactly `Expected`, so `any` does not pass. */
declare function is<Expected>(): <T>(
  value: T,
  ...mismatch: Same<T, Expected> extends true ? [] : [never]
) => void;

interface Meter extends PyHandle<{ gain: number; last: MSTensor; peaks: number[] & Disposable }> {
  readonly push: PyFunction<[chunk: TensorLike], number, { on_peak?: (peak: number) => void }>;
  readonly twin: PyFunction<[], Meter>;
}

interface Pipeline {
  readonly scale: PyFunction<[a: TensorLike, k?: number], MSTensor, { a?: TensorLike; k?: number }>;
  readonly total: PyFunction<[first: string, ...rest: number[]], number, { start?: number }>;
  readonly Meter: PyClass<[gain: number], Meter>;
  readonly read: PyFunction<[meters: readonly Meter[]], unknown>;
  readonly visit: PyFunction<[each: (meter: Meter) => number], void>;
  readonly both: PyFunction<[], [Meter, MSTensor] & Disposable>;
  readonly named: PyFunction<[], Promise<{ meter: Meter | null; ok: boolean } & Disposable>>;
  readonly frames: PyFunction<[], PyIterable<MSTensor>>;
  readonly stream: PyFunction<[], PyAsyncIterable<Meter>>;
  readonly adder: PyFunction<[], PyHandle & PyFunction<[x: number], number>>;
  readonly anything: PyFunction<[], PyObject>;
  readonly size: PyFunction<[unit: string, path?: string | Blob], number, { path?: string | Blob }>;
  readonly sizes: PyFunction<[paths: readonly (string | Blob)[]], number>;
  readonly mode: PyFunction<[mode: "a" | "b"], "c" | "d">;
}

interface ByHand {
  double(a: MSTensor): MSTensor;
  later(): Promise<number[]>;
}

const rt = await load();
const worker = await spawn();
const x = rt.tensor({ shape: [1], dtype: DataType.NUMBER_TYPE_FLOAT32 });

{
  using py = await rt.import<Pipeline>("pipeline");
  is<MSTensor>()(py.scale(new Float32Array(1), 2));
  is<MSTensor>()(py.scale.withKeywords(x, { k: 2 }));
  py.scale.withKeywords({ a: x });
  py.total.withKeywords("a", 1, 2, { start: 3 });
  const meter: Meter = new py.Meter(2);
  is<number>()(meter.$get("gain"));
  is<unknown>()(meter.$get("other"));
  meter.$set("peaks", [1]);
  meter.$set("last", new Int8Array(1));
  is<MSTensor[]>()([...py.frames()]);
  // @ts-expect-error there is no such function
  py.typo(1, 2, 3);
  // @ts-expect-error a string is no number
  py.scale(x, "2");
  // @ts-expect-error there is no such keyword
  py.scale.withKeywords(x, { kk: 2 });
  // @ts-expect-error the positional arguments count too
  py.scale.withKeywords("x", { k: 2 });
  // @ts-expect-error gain is a number
  meter.$set("gain", "2");
  // @ts-expect-error an async generator needs `for await`
  for (const _ of py.stream());
}

{
  using py = await worker.module<Pipeline>("");
  is<Promise<MSTensor>>()(py.scale(x));
  is<Promise<MSTensor>>()(py.scale.withKeywords(x, { k: 2 }));
  is<Promise<number>>()(py.total("a", 1, 2));
  is<Promise<"c" | "d">>()(py.mode("a"));
  using meter: InWorker<Meter> = await py.Meter(2);
  is<Promise<number>>()((await new py.Meter(2)).push.withKeywords(x, { on_peak: (n) => n + 1 }));
  is<Promise<number>>()((await meter.twin()).$get("gain"));
  is<Promise<void>>()(meter.$set("gain", 2));
  is<Promise<unknown>>()(py.read([meter]));
  is<Promise<void>>()(py.visit((each) => each.push(x)));
  using both = await py.both();
  is<Promise<number>>()(both[0].push(x));
  is<MSTensor>()(both[1]);
  using named = await py.named();
  is<Promise<number> | undefined>()(named.meter?.push(x));
  is<boolean>()(named.ok);
  for await (const frame of await py.frames()) is<MSTensor>()(frame);
  for await (const each of await py.stream()) is<Promise<number>>()(each.push(x));
  using add = await py.adder();
  is<Promise<number>>()(add(1));
  (await py.anything()).whatever();
  // @ts-expect-error the await is missing
  py.scale(x).getData();
  // @ts-expect-error there is no such function
  py.typo();
  // @ts-expect-error a string is no number
  py.scale(x, "2");
  // @ts-expect-error there is no such keyword
  py.scale.withKeywords(x, { kk: 2 });
  // @ts-expect-error a worker's iterable needs `for await`
  for (const _ of await py.frames());
}

{
  using here = await rt.module<ByHand>("");
  using there = await worker.import<ByHand>("");
  is<MSTensor>()(here.double.withKeywords({ a: x }));
  is<Promise<MSTensor>>()(there.double(x));
  is<Promise<number[]>>()(there.later());
  const plain: ByHand = here;
  plain.double(x);
}

{
  using here = await rt.module<Pipeline>("");
  using there = await (await spawn({ workers: 2 })).module<Pipeline>("");
  const [file, signal] = [new File([], "a"), AbortSignal.abort()];
  is<MSTensor>()(here.$with({ signal }).scale(null as unknown as VideoFrame));
  is<Promise<MSTensor>>()(there.$with({ latest: true }).scale(null as unknown as ImageBitmap));
  is<Promise<number>>()((await there.Meter(1)).$with({ signal }).push(x));
  is<number[]>()([here.size("kB"), here.size("kB", "a"), here.sizes(["a"])]);
  is<number>()(here.size.withKeywords("kB", { path: "a" }));
  is<Promise<number>[]>()([here.size("kB", file), here.sizes([file]), there.size("kB", file)]);
  is<Promise<number>>()(here.size.withKeywords("kB", { path: file }));
  is<Promise<number>>()(here.size.withKeywords("kB", file, {}));
  // @ts-expect-error the signal is the controller's
  there.$with({ signal: new AbortController() });
  // @ts-expect-error a file is no array
  there.scale(file);
  // @ts-expect-error this thread is one
  load({ workers: 2 });
}

// With no type argument, anything goes.
is<PyObject>()(await rt.import("pipeline"));
is<PyObject>()(await worker.module(""));
is<PyObject>()(null as unknown as Awaited<ReturnType<Runtime["module"]>>);
is<PyObject[]>()(await Promise.all(["a"].map(rt.import)));
is<Float32Array>()(x.toTypedArray() as Float32Array);
const code: 43 = DataType.NUMBER_TYPE_FLOAT32;
rt.tensor({ shape: [], dtype: code });
