// The options of `load` and `spawn` that put the user's code into an interpreter.
import { absoluteUrl, fetchAnywhere } from "../assets/platform.js";
import { checkKeys, describe } from "../describe.js";
import type { Channel } from "../wire/packet.js";
import type { Session } from "../wire/session.js";
import type { SpawnOptions } from "./types.js";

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

/** A name, a URL, or for a wheel on Node's disk, which Python cannot see, its name and bytes. */
async function packageSource(requirement: string): Promise<string | [string, ArrayBuffer]> {
  if (!/^\S+\.whl([?#].*)?$/.test(requirement)) return requirement;
  const url = await absoluteUrl(requirement);
  return url.startsWith("file:") ? [url, await (await fetchAnywhere(url)).arrayBuffer()] : url;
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
