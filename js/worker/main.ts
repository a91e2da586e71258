// The worker's script. It is built into one file, which users' bundlers copy and never open.
import { type Endpoint, expose, wrap } from "comlink";
import { useKeeper } from "../assets/download.js";
import type { Asset, Manifest, RuntimeFile } from "../assets/locate.js";
import type { Supply } from "../assets/parts.js";
import { boot, makeSnapshot } from "../python/boot.js";
import { compileImage } from "../python/installed.js";
import { Interpreter } from "../python/interpreter.js";
import { STREAMS } from "../python/output.js";
import type { CallbackTarget } from "../wire/packet.js";
import { Borrowed } from "./borrowed.js";
import { isReadable } from "./flags.js";
import { Interrupts } from "./interrupts.js";
import { moved, movedBytes, movedNews, type PageSide, type WorkerSide } from "./protocol.js";

const scope = self as Endpoint;
const page = wrap<PageSide>(scope);
const held: Supply["held"] = new Map();
const borrowed = new Borrowed();
let interpreter: Interpreter;
let interrupts: Interrupts;

const callbacks: CallbackTarget = {
  loans: borrowed,
  invoke: (callback, request, respond) => void page.invoke(callback, moved(request)).then(respond),
  forget: (callback) => void page.forget(callback),
};

function supplyFromPage(files: Manifest<RuntimeFile>): Supply {
  const nameOf = ({ path }: Asset) =>
    Object.keys(files).find((name) => files[name as RuntimeFile].path === path) as RuntimeFile;
  useKeeper({
    get: (asset) => page.part(nameOf(asset)),
    keep: (asset) => void page.keep(nameOf(asset)),
  });
  const parts = new Map<string, Promise<unknown>>();
  return {
    files,
    held,
    get(name) {
      const part = parts.get(name) ?? page.part(name);
      // A start may ask well before it awaits.
      part.catch(() => {});
      // Only what a start asks for twice is kept: the rest is large, or may fail and be tried again.
      if (name === "index" || name === "linked" || name === "wasm") parts.set(name, part);
      return part as Promise<never>;
    },
  };
}

const api: WorkerSide = {
  async start(manifest, options) {
    const { pyodide, files, restored } = await boot(supplyFromPage(manifest), options);
    interrupts = new Interrupts(pyodide);
    interpreter = new Interpreter(pyodide, callbacks, {
      files,
      byValueFrom: options.firstHandle,
      poll: (signal) => interrupts.poll(signal),
      onEnd: (reason) => void page.crashed((reason.cause as Error).message),
    });
    for (const stream of STREAMS) {
      if (options.heard[stream])
        interpreter.listen(stream, (text) => void page.print(stream, text));
    }
    return restored;
  },
  hold: (name, bytes) => void held.set(name, bytes),
  holdLock: (name) =>
    new Promise((resolve, reject) => {
      navigator.locks.request(name, () => new Promise(() => resolve())).catch(reject);
    }),
  install: (bundle) => interpreter.install(bundle),
  addFiles: (files) => interpreter.addFiles(files),
  async call(request, id = 0, abortable) {
    const reply = interrupts.run(id, abortable, (signal) => interpreter.call(request, signal));
    if (reply instanceof Promise) void page.awaits(id);
    return moved({ ...(await reply), news: borrowed.takeNews() });
  },
  abort: (id) => interrupts.abort(id),
  canRead: isReadable,
  release(handle) {
    interpreter.release(handle);
    return movedNews(borrowed.takeNews());
  },
  settleLoan: (loan) => borrowed.settle(loan),
  heapBytes: () => interpreter.heap().length,
  hasPackages: () => interpreter.hasPackages(),
  captureImage: () => movedBytes(interpreter.captureImage()),
  restoreImage: (image) => interpreter.restoreImage(image),
  makeSnapshot: (files) => makeSnapshot(supplyFromPage(files)),
  async compileImage(files, image) {
    const { pyodide } = await boot(supplyFromPage(files), { cache: true, kernels: true });
    return movedBytes(compileImage(pyodide, image));
  },
};

// Python can reach this, and it fires no event.
self.close = () => void page.crashed("the worker was closed");
expose(api, scope);
scope.postMessage("running");
