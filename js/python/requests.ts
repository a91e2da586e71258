// Requests that block, for Python's urllib. py_src/mstensor/bridge/stdlib/urls.py is the other side.
import { BYTES_AS_TEXT, IN_NODE, lowBytes } from "../assets/platform.js";

interface Request {
  method: string;
  url: string;
  headers: [string, string][];
  /** 0 for none. */
  timeoutMs: number;
}

type Body = Uint8Array<ArrayBuffer> | undefined;

interface Reply {
  head: { status: number; reason: string; url: string; headers: string[][] } | { failure: string };
  body?: Uint8Array;
}

const TIMEOUT: Reply = { head: { failure: "timeout" } };
const REFUSED =
  "the server did not answer, or this page may not read its answer. Another origin must send " +
  "Access-Control-Allow-Origin, and the page's connect-src must allow it";

export function request(text: string, body: Body) {
  let reply: Reply;
  try {
    reply = (IN_NODE ? inNode : inBrowser)(JSON.parse(text), body);
  } catch (error) {
    const { name, message } = error as Error;
    const failure = name === "NetworkError" ? REFUSED : message;
    reply = name === "TimeoutError" ? TIMEOUT : { head: { failure } };
  }
  return { head: JSON.stringify(reply.head), body: reply.body };
}

function inBrowser(asked: Request, body: Body): Reply {
  const sent = send(asked, body);
  const { xhr } = sent;
  // In a worker, Firefox does not throw.
  if (!xhr.status) return { head: { failure: REFUSED } };
  const lines = xhr.getAllResponseHeaders().matchAll(/^(.+?): (.*)$/gm);
  const { status, statusText: reason, responseURL: url } = xhr;
  return {
    head: { status, reason, url, headers: Array.from(lines, (line) => line.slice(1)) },
    body: xhr.responseType ? new Uint8Array(xhr.response) : bytesOnPage(asked, sent),
  };
}

function send({ method, url, headers, timeoutMs }: Request, body?: Body) {
  const xhr = new XMLHttpRequest();
  let size = 0;
  xhr.onload = ({ loaded }) => {
    size = loaded;
  };
  xhr.open(method, url, false);
  if ("WorkerGlobalScope" in globalThis) {
    // A page may set neither on a request that blocks.
    xhr.responseType = "arraybuffer";
    xhr.timeout = Math.ceil(timeoutMs);
  } else {
    xhr.overrideMimeType(BYTES_AS_TEXT);
  }
  for (const [name, value] of headers) xhr.setRequestHeader(name, value);
  xhr.send(body);
  return { xhr, size };
}

type Sent = ReturnType<typeof send>;

/** A byte order mark makes a browser decode the text after all, which the size gives away. */
function bytesOnPage(asked: Request, first: Sent): Uint8Array {
  const text = first.xhr.responseText;
  const isUndecoded = ({ xhr, size }: Sent) => xhr.responseText.length === size;
  const isBinary = /[\uf780-\uf7ff]/.test(text) && !/[\x80-\uf77f\uf800-\uffff]/.test(text);
  if (!text || isBinary || isUndecoded(first)) return lowBytes(text);
  let { size } = first;
  if (asked.method === "GET" && first.xhr.status === 200) {
    // Firefox counts compressed bytes. A range is never compressed.
    const range = (bytes: string) =>
      send({ ...asked, headers: [...asked.headers, ["Range", `bytes=${bytes}`]] });
    const start = range("0-3");
    if (isUndecoded(start)) return lowBytes(text);
    size = (start.xhr.status === 206 ? range("0-") : start).size;
  }
  const marked = new TextEncoder().encode(`\ufeff${text}`);
  if (size !== 2 + 2 * text.length && !text.includes("\ufffd")) {
    if (size === marked.length) return marked;
    if (marked.length === 3 + text.length) return lowBytes(text);
  }
  throw new Error(
    "it starts with a byte order mark and is not UTF-8, and a page cannot wait for such bytes. " +
      "Start Python with spawn(), or fetch it in JavaScript and pass it in",
  );
}

// Node has no request that blocks, so a thread makes it. Text, which bundlers leave alone.
const FETCHING_THREAD = `
const { url, init, port, done } = process.getBuiltinModule("worker_threads").workerData;
fetch(url, init).then(async (response) => {
  const { status, statusText: reason, url, headers } = response;
  const body = new Uint8Array(await response.arrayBuffer());
  return { head: { status, reason, url, headers: [...headers] }, body };
}).catch((error) => ({ head: { failure: error.cause?.message || error.message } })).then((reply) => {
  port.postMessage(reply);
  Atomics.store(done, 0, 1);
  Atomics.notify(done, 0);
});`;

function inNode({ method, url, headers, timeoutMs }: Request, body: Body): Reply {
  if (!process.getBuiltinModule) throw new Error("urlopen needs Node 20.16 or later");
  const threads = process.getBuiltinModule("node:worker_threads");
  const { port1, port2: port } = new threads.MessageChannel();
  const done = new Int32Array(new SharedArrayBuffer(4));
  const workerData = { url, init: { method, headers, body }, port, done };
  const options = { eval: true, execArgv: [], workerData, transferList: [port] };
  const thread = new threads.Worker(FETCHING_THREAD, options);
  Atomics.wait(done, 0, 0, timeoutMs || Infinity);
  const reply = threads.receiveMessageOnPort(port1)?.message ?? TIMEOUT;
  port1.close();
  thread.terminate();
  return reply;
}
