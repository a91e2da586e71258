// Starts a module worker wherever the page allows one.
import { downloadScript, refresh } from "./download.js";
import { type Asset, assetError } from "./locate.js";

// A script that is cut short may run and say nothing, and a server that is down may not refuse.
const PATIENCE_MS = 5000;
const LAST_PATIENCE_MS = 30_000;
const POLICY = "mstensor";

interface Policy {
  createScriptURL(url: string): string;
}

let policy: Policy | undefined;

/**
 * Resolves once the script has posted a message, which it must do as soon as it runs. `kept` is
 * its text, if the page has that.
 */
export async function openWorker(
  script: Asset,
  name: string,
  kept?: Promise<Blob>,
): Promise<Worker> {
  const isOurs = new URL(script.url).origin === globalThis.origin;
  const direct = (patience: number) => attempt(script.url, name, patience);
  // A copy of the text has the page's origin, and needs no server.
  const copied = async (patience: number) => {
    const text = await (kept ?? downloadScript(script));
    const copy = URL.createObjectURL(text);
    const worker = await attempt(copy, name, patience).finally(() => URL.revokeObjectURL(copy));
    // A policy may forbid the copy, and a sandboxed frame takes only a data: URL.
    return worker ?? (isOurs ? direct(patience) : attempt(await asDataUrl(text), name, patience));
  };
  const first = await (isOurs ? direct : copied)(PATIENCE_MS);
  if (first) return first;
  if (!kept) await refresh(script.url);
  const worker = await copied(LAST_PATIENCE_MS);
  if (worker) return worker;
  throw assetError(
    script,
    "it may not run as a worker of this page. A Content Security Policy must allow that by " +
      `\`worker-src ${isOurs ? "'self'" : "blob:"}\``,
  );
}

function attempt(url: string, name: string, patience: number): Promise<Worker | undefined> {
  return new Promise((resolve) => {
    const worker = construct(url, name);
    const settle = (isRunning: boolean) => {
      clearTimeout(timer);
      worker.onmessage = worker.onerror = null;
      if (!isRunning) worker.terminate();
      resolve(isRunning ? worker : undefined);
    };
    const timer = setTimeout(settle, patience, false);
    worker.onmessage = () => settle(true);
    worker.onerror = (event) => {
      event.preventDefault();
      settle(false);
    };
  });
}

function construct(url: string, name: string): Worker {
  const create = () => new Worker(policy?.createScriptURL(url) ?? url, { type: "module", name });
  try {
    return create();
  } catch (error) {
    const { trustedTypes } = globalThis as {
      trustedTypes?: { createPolicy(name: string, rules: Policy): Policy };
    };
    if (!trustedTypes || policy || !(error instanceof TypeError)) throw error;
    try {
      policy = trustedTypes.createPolicy(POLICY, { createScriptURL: (ours) => ours });
    } catch (cause) {
      throw new Error(
        `mstensor may not start a worker under this page's Trusted Types. Add "${POLICY}" to ` +
          "the `trusted-types` of its Content Security Policy, or use load()",
        { cause },
      );
    }
    return create();
  }
}

async function asDataUrl(text: Blob): Promise<string> {
  return `data:text/javascript,${encodeURIComponent(await text.text())}`;
}
