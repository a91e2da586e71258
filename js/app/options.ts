import { checkKeys, classOf } from "../describe.js";
import type { SpawnOptions } from "../runtime/options.js";

/** Those of `spawn`, but for its packages, which the build has settled. */
export type AppOptions = Omit<SpawnOptions, "packages" | "packageIndex" | "packageBaseUrl">;

const LISTENERS = ["onProgress", "onStdout", "onStderr"] as const;
const KEYS = ["assets", "files", "cache", "kernels", "workers", "signal", ...LISTENERS];

/** What an app has asked of its worker so far. */
export class Settings {
  #options: AppOptions = {};

  /** Once `isStarted`, an option may only be repeated, and a listener replaced. */
  add(options: AppOptions, subject: string, isStarted: boolean): void {
    if (Object.keys(options ?? {}).some((key) => key.startsWith("package"))) {
      throw new TypeError(`${subject}: a built app's packages are those in its pyproject.toml`);
    }
    checkKeys(options, KEYS, subject);
    const given = Object.entries(options).filter(([, value]) => value !== undefined);
    for (const [key, value] of given) {
      const current = this.#options[key as keyof AppOptions];
      if (!isStarted || key === "signal" || key === "onProgress" || isSame(current, value))
        continue;
      throw new TypeError(
        `${subject}: the worker has started already, so it is too late for ${key}; give it before the first call`,
      );
    }
    this.#options = { ...this.#options, ...Object.fromEntries(given) };
  }

  /** For one start. Its listeners are the latest ones. */
  take(): AppOptions {
    const options = { ...this.#options };
    for (const key of LISTENERS) {
      if (typeof options[key] !== "function") continue;
      options[key] = (value: unknown) => this.#options[key]?.(value as never);
    }
    delete this.#options.signal;
    return options;
  }
}

function isSame(a: unknown, b: unknown): boolean {
  if (typeof a === "function") return typeof b === "function";
  if (classOf(a) === "URL") return `${a}` === `${b}`;
  if (classOf(a) !== "Object" || classOf(b) !== "Object") return a === b;
  const [these, those] = [a, b] as [Record<string, unknown>, Record<string, unknown>];
  return Object.keys({ ...these, ...those }).every((key) => isSame(these[key], those[key]));
}
