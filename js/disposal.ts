// Browsers without `using` lack the symbol. Compilers that lower `using` look for this one.
(Symbol as { dispose?: symbol }).dispose ??= Symbol.for("Symbol.dispose");

/** Gives `target` a `[Symbol.dispose]` that loops, spreads and JSON do not see. */
export function disposeWith<T extends object>(target: T, dispose: () => void): T & Disposable {
  return Object.defineProperty(target, Symbol.dispose, { value: dispose }) as T & Disposable;
}

export const DISPOSE: typeof Symbol.dispose = Symbol.dispose;
