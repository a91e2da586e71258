// The options of `load` and `spawn` that put the user's code into an interpreter.
import { absoluteUrl, fetchAnywhere } from "../assets/platform.js";
import { checkKeys, describe } from "../describe.js";
import type { Channel } from "../wire/packet.js";
import type { Session } from "../wire/session.js";
import type { SpawnOptions } from "./options.js";

const OPTIONS = ["assets", "packages", "packageIndex", "files", "cache", "onProgress", "signal"];

export type Setup = (channel: Pick<Channel, "call" | "install">) => Promise<void>;

export function checkOptions(options: SpawnOptions, subject: string, ...extra: string[]): void {
  checkKeys(options, [...OPTIONS, ...extra], subject);
  const { packages = [], files = {} } = options;
  if (!Array.isArray(packages) || packages.some((each) => typeof each !== "string")) {
    throw new TypeError(`packages: expected an array of strings, got ${describe(packages)}`);
  }
  checkKeys(files, Object.keys(files ?? {}), "files");
  options.signal?.throwIfAborted();
}

/** The steps as a function, since a worker repeats them at each restart. */
export async function planSetup(session: Session, options: SpawnOptions): Promise<Setup> {
  const { files, packages = [], packageIndex } = options;
  const requests = files ? [session.request(null, "write_files", [structuredClone(files)])] : [];
  if (packages.length) {
    const index = packageIndex && (await absoluteUrl(packageIndex));
    const sources = await Promise.all(packages.map(packageSource));
    requests.push(session.request(null, "install_packages", [sources, index]));
  }
  return async (channel) => {
    if (packages.length) await channel.install("micropip");
    for (const request of requests) session.read(await channel.call(request));
  };
}

/** A name as it is; a wheel's name and bytes, so that a restart need not fetch it again. */
async function packageSource(requirement: string): Promise<string | [string, ArrayBuffer]> {
  if (!/^\S+\.whl([?#].*)?$/.test(requirement)) return requirement;
  const url = await absoluteUrl(requirement);
  try {
    const response = await fetchAnywhere(url);
    if (!response.ok) throw new Error(`the server answered ${response.status}`);
    const bytes = await response.arrayBuffer();
    if (new TextDecoder().decode(bytes.slice(0, 2)) !== "PK") throw new Error("it is not a wheel");
    return [new URL(url).pathname, bytes];
  } catch (cause) {
    throw new Error(`packages: could not load ${url}: ${(cause as Error).message}`, { cause });
  }
}

/** Rejects as soon as `signal` aborts, even where `work` cannot stop. */
export function abortable<T>(work: Promise<T>, signal: AbortSignal | undefined): Promise<T> {
  if (!signal) return work;
  return new Promise((resolve, reject) => {
    const abort = () => reject(signal.reason);
    if (signal.aborted) abort();
    signal.addEventListener("abort", abort);
    work.then(resolve, reject).finally(() => signal.removeEventListener("abort", abort));
  });
}
