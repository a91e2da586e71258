// What the runtime's methods have in common.

/** In a worker, whatever runs Python is a promise. */
export type Result<T, Remote extends boolean> = Remote extends true ? Promise<T> : T;

/** Options as keyword arguments: those left undefined take their defaults. */
export function asKeywords(options: object): object {
  return Object.fromEntries(Object.entries(options).filter(([, value]) => value !== undefined));
}
