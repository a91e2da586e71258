// The options of `load` and `spawn` that put the user's code into an interpreter.
import type { Parts } from "../assets/parts.js";
import { checkKeys, describe } from "../describe.js";
import type { Catalogue } from "../pyodide-private/loader.js";
import type { Session } from "../wire/session.js";
import type { SetupTarget } from "../worker/protocol.js";
import type { LoadOptions } from "./options.js";
import { planPackages } from "./packages.js";
import { ProgressSum } from "./progress.js";
import { fetchFiles, isUrl } from "./url-files.js";

const TYPES = {
  kernels: "boolean",
  shared: "boolean",
  onStdout: "function",
  onStderr: "function",
} as const;
const OPTIONS = [
  ...["assets", "packages", "packageIndex", "packageBaseUrl", "files", "cache", "kernels"],
  ...["onProgress", "onStdout", "onStderr", "signal"],
];

const PROGRESS = Symbol("progress");

type Metered = LoadOptions & { [PROGRESS]?: ProgressSum };

export type Setup = (session: Session, target: SetupTarget) => Promise<void>;

export function checkOptions(options: LoadOptions, subject: string, ...extra: string[]): void {
  checkKeys(options, [...OPTIONS, ...extra], subject);
  const { packages = [], files = {} } = options;
  if (!Array.isArray(packages) || packages.some((each) => typeof each !== "string")) {
    throw new TypeError(`packages: expected an array of strings, got ${describe(packages)}`);
  }
  checkKeys(files, Object.keys(files ?? {}), "files");
  for (const [name, type] of Object.entries(TYPES)) {
    const value = options[name as keyof typeof TYPES];
    if (value !== undefined && typeof value !== type) {
      throw new TypeError(`${name}: expected a ${type}, got ${describe(value)}`);
    }
  }
  options.signal?.throwIfAborted();
}

/** The same options, with an `onProgress` to which the URLs in `files` add their bytes. */
export function metered<Options extends LoadOptions>(options: Options): Options {
  if (!options.onProgress || !Object.values(options.files ?? {}).some(isUrl)) return options;
  const sum = new ProgressSum(options.onProgress);
  return { ...options, onProgress: sum.add(), [PROGRESS]: sum };
}

/** The steps as a function, since a worker repeats them at each restart. `planMore`'s go first. */
export async function planSetup(
  supply: Parts,
  options: Metered,
  catalogue: Catalogue | undefined,
  planMore?: (supply: Parts) => Promise<Setup>,
): Promise<Setup> {
  const files = options.files && fetchFiles(options, options[PROGRESS]);
  // It is awaited once Python has started.
  files?.catch(() => {});
  const more = await planMore?.(supply);
  const install = options.packages?.length && (await planPackages(supply, options, catalogue));
  return async (session, target) => {
    // A shared runtime that had started already has not said that it needs no bytes.
    if (options[PROGRESS]) options.onProgress?.({ loaded: 0, total: 0 });
    await more?.(session, target);
    if (files) session.read(await target.call(session.request(null, "write_files", [await files])));
    if (install) await install(session, target, !!session.channel.remote);
  };
}
