// At each start, Emscripten readies all 8,000 of Python's C symbols for native modules and for
// JavaScript. The build has it call these instead, which ready each on its first use.

type Exports = Record<string, unknown>;

/** `got` holds the symbols' addresses, and `update` puts those of some exports there. */
export function linkOnDemand(
  got: Record<string, WebAssembly.Global>,
  exports: Exports,
  update: (exports: Exports) => void,
): void {
  for (const name of Object.keys(got)) if (name in exports) update({ [name]: exports[name] });
  fallBack(got, (name) => {
    if (!(name in exports)) return undefined;
    got[name] = new WebAssembly.Global({ value: "i32", mutable: true }, -1);
    update({ [name]: exports[name] });
    return got[name];
  });
}

/** Makes `module._name` the C function `name`. */
export function exportOnDemand(module: object, exports: Exports): void {
  fallBack(module, (name) => functionFor(name, exports));
}

/** A native module's own JavaScript, after a variable for each C function that it names. */
export function declaring(code: string, exports: Exports): string {
  const names = [...new Set(code.match(/\b_\w+/g))].filter((name) => functionFor(name, exports));
  return names.map((name) => `var ${name} = Module.${name};`).join("") + code;
}

function functionFor(name: string, exports: Exports): unknown {
  const found = name.startsWith("_") && exports[name.slice(1)];
  return typeof found === "function" ? found : undefined;
}

function fallBack(object: object, find: (name: string) => unknown): void {
  const get = (inherited: object, key: string | symbol) =>
    (typeof key === "string" && find(key)) || Reflect.get(inherited, key);
  Object.setPrototypeOf(object, new Proxy({}, { get }));
}
