// An esbuild plugin that changes Pyodide's JavaScript. The files that it imports there say why.
import { readFile } from "node:fs/promises";
import { resolve } from "node:path";

const importing = (names, file) =>
  `import { ${names} } from ${JSON.stringify(resolve("js/pyodide-private", file))};\n`;

const CHANGES = [
  [/globalThis\.process\b/g, "process"],
  [/(globalThis\.)?addEventListener\("message",/g, "Module.listenForMessages("],
  [/new MessageChannel\b/g, "Module.newMessageChannel()"],
  [/updateGOT\(origExports\)/, "linkOnDemand(GOT,origExports,updateGOT)"],
  [/eval\(func\)/g, "eval(declaring(func,wasmExports))"],
  [/function assignWasmExports\(wasmExports\){/, "$&exportOnDemand(Module,wasmExports);"],
  // Hundreds of JavaScript functions enter the table, each after an exception and a compilation.
  [
    /try{setWasmTableEntry\(ret,func\)}/,
    "try{setWasmTableEntry(ret,sig&&func.sig?convertJsFunctionToWasm(func,sig):func)}",
  ],
  [/var convertJsFunctionToWasm=.*?var module=/, "var wrapperModules={};$&wrapperModules[sig]??="],
  // In parentheses it is compiled during its download, and not again on the page's thread.
  [
    /^(async function _createPyodideModule.*)export default _createPyodideModule;/s,
    "export default ($1);",
  ],
];

function changed(text, [pattern, replacement]) {
  if (!pattern.test(text)) throw new Error(`Pyodide's code no longer has ${pattern}`);
  return text.replace(pattern, replacement);
}

/** Emscripten gives each of thousands of C functions a variable, and reads a few hundred. */
function withoutUnusedVariables(text) {
  const assignment = /(?<=[{;])(_\w+)=Module\["\1"\]=wasmExports\["\w+"\];/g;
  const declaration = /(?<=[;}]var )(_\w+,){1000}[\w,]+/;
  const used = new Set(
    text
      .replace(assignment, "")
      .replace(declaration, "")
      .match(/\b_\w+/g),
  );
  const assigned = Array.from(text.matchAll(assignment), ([, name]) => name);
  const unused = new Set(assigned.filter((name) => !used.has(name)));
  return [
    [assignment, (statement, name) => (unused.has(name) ? "" : statement)],
    [declaration, (names) => `${names.split(",").filter((name) => !unused.has(name))}`],
  ].reduce(changed, text);
}

export const patchPyodide = {
  name: "patch-pyodide",
  setup({ onLoad }) {
    onLoad({ filter: /pyodide\.mjs$/ }, async ({ path }) => ({
      contents:
        importing("fetch, process, WebAssembly", "loader-hooks.ts") + (await readFile(path)),
    }));
    onLoad({ filter: /pyodide\.asm\.mjs$/ }, async ({ path }) => ({
      contents:
        importing("process", "loader-hooks.ts") +
        importing("declaring, exportOnDemand, linkOnDemand", "on-demand.ts") +
        CHANGES.reduce(changed, withoutUnusedVariables(await readFile(path, "utf8"))),
    }));
  },
};
