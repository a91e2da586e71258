// The worker's script. It is built into one file, which users' bundlers copy and never open.
import { type Endpoint, expose, wrap } from "comlink";
import type { Manifest, RuntimeFile } from "../assets/locate.js";
import type { Supply } from "../assets/parts.js";
import { blockingReader } from "../assets/platform.js";
import { boot, makeSnapshot } from "../python/boot.js";
import { Interpreter } from "../python/interpreter.js";
import type { CallbackTarget } from "../wire/packet.js";
import { moved, type PageSide, type WorkerSide } from "./protocol.js";

const scope = self as Endpoint;
const page = wrap<PageSide>(scope);
let interpreter: Interpreter;

const callbacks: CallbackTarget = {
  invoke: (callback, request, respond) => void page.invoke(callback, moved(request)).then(respond),
  forget: (callback) => void page.forget(callback),
};

function supplyFromPage(files: Manifest<RuntimeFile>): Supply {
  return { files, get: (name) => page.part(name) as Promise<never> };
}

const api: WorkerSide = {
  async start(files, cache, firstHandle) {
    const supply = supplyFromPage(files);
    const { pyodide, restored } = await boot(supply, cache);
    interpreter = new Interpreter(pyodide, callbacks, {
      supply,
      readBlocking: await blockingReader(),
      byValueFrom: firstHandle,
      onEnd: (reason) => void page.crashed((reason.cause as Error).message),
    });
    return restored;
  },
  holdLock: (name) =>
    new Promise((resolve, reject) => {
      navigator.locks.request(name, () => new Promise(() => resolve())).catch(reject);
    }),
  install: (bundle) => interpreter.install(bundle),
  call: async (request) => moved(await interpreter.call(request)),
  release: (handle) => interpreter.release(handle),
  heapBytes: () => interpreter.heap().length,
  makeSnapshot: (files) => makeSnapshot(supplyFromPage(files)),
};

// Python can reach this, and it fires no event.
self.close = () => void page.crashed("the worker was closed");
expose(api, scope);
