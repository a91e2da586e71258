// Writes the npm package's part of dist/: the entry points, and the files that they fetch.
import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import { cp, mkdir, readdir, readFile, rm, writeFile } from "node:fs/promises";
import { dirname } from "node:path";
import { build } from "esbuild";
import { patchPyodide } from "./patch_pyodide.mjs";
import { readLibraries, remembered, split } from "./split_bundles.mjs";

const ENTRY_POINTS = Object.fromEntries([
  ...["index", "worker", "app", "interop", "ohos", "tizen"].map((name) => [name, `js/${name}.ts`]),
  // For Node alone.
  ...["cli", "vite", "build"].map((name) => [name, `js/${name}.ts`]),
  ["download", "js/bundling/download.ts"],
]);
const COMMON = { bundle: true, format: "esm", target: "es2022", logLevel: "warning" };

async function emit(path, bytes) {
  await mkdir(dirname(`dist/${path}`), { recursive: true });
  await writeFile(`dist/${path}`, bytes);
  return { path, size: bytes.length };
}

const hashOf = (content) => createHash("sha256").update(content).digest("hex").slice(0, 10);

/** The hash in the name keeps a browser's cache from mixing two releases. */
function emitHashed(stem, extension, bytes) {
  return emit(`${stem}-${hashOf(bytes)}.${extension}`, bytes);
}

async function emitScript(stem, entryPoint, options = {}) {
  const settings = { ...COMMON, entryPoints: [entryPoint], write: false, minify: true };
  const supported = { "top-level-await": false };
  const { outputFiles } = await build({ ...settings, supported, ...options });
  // Next.js's webpack compiles a built app's copy as a page's script, where that is "object".
  const text = outputFiles[0].text.replace(/\btypeof window\b/g, "typeof globalThis.window");
  return emitHashed(stem, "js", Buffer.from(text));
}

// Not ".gz", which some servers unpack on the way and others do not.
const emitBundle = async (name) => emitHashed(name, "bin", await readFile(`build/python/${name}`));

async function versionOf(name) {
  return JSON.parse(await readFile(`node_modules/${name}/package.json`)).version;
}

/** The modules of js/manifest.d.ts, for a script from which `folder` leads to dist/. */
function manifest(files, folder = ".") {
  const row = ([name, { path, size }]) =>
    `${name}: { path: "${path}", size: ${size}, url: new URL("${folder}/${path}", import.meta.url).href },`;
  return {
    name: "manifest",
    setup({ onResolve, onLoad }) {
      onResolve({ filter: /^mstensor:/ }, ({ path }) => ({ path, namespace: "manifest" }));
      onLoad({ filter: /./, namespace: "manifest" }, ({ path }) => {
        const listed = path === "mstensor:worker-file" ? { worker: files.worker } : files;
        const rows = Object.entries(listed).map(row).join("\n");
        const id = hashOf(JSON.stringify(files));
        return { contents: `export const buildId = "${id}";\nexport default {\n${rows}\n};` };
      });
    },
  };
}

/** That line is for Node's threads. webpack's minifier reads our scripts as classic ones. */
const withoutTopLevelAwait = {
  name: "without-top-level-await",
  setup({ onLoad }) {
    onLoad({ filter: /ort-wasm-simd-threaded\.mjs$/ }, async ({ path }) => ({
      contents: (await readFile(path, "utf8")).replace(/if\(isNode\)isPthread=.*?;/, ""),
    }));
  },
};

async function emitPacks(libraries, start) {
  const packs = {};
  for (const [name, bytes] of Object.entries(await split(libraries, start))) {
    const stem = name === "native" ? "native-numpy" : name.replace(/(.*)Rest/, "rest-$1");
    packs[name] = await emitHashed(stem, "bin", bytes);
  }
  return packs;
}

/** Learns what a start reads from a real one, in Node. */
async function traceStart(files, libraries) {
  const [script, outfile] = ["scripts/trace_start.mjs", "build/trace_start.mjs"];
  const code = [await readFile(script), await readFile("js/python/boot.ts")];
  const inputs = [...code, ...libraries.map(({ stored }) => stored)];
  const printed = await remembered("start", inputs, async () => {
    const packs = await emitPacks(libraries, { paths: [], modules: [] });
    const plugins = [manifest({ ...files, ...packs }, "../dist")];
    await build({ ...COMMON, entryPoints: [script], external: ["node:*"], outfile, plugins });
    const output = execFileSync(process.execPath, [outfile]);
    for (const { path } of Object.values(packs)) await rm(`dist/${path}`);
    return output;
  });
  return JSON.parse(printed);
}

await mkdir("dist", { recursive: true });
for (const name of await readdir("dist")) {
  if (name !== "workbench") await rm(`dist/${name}`, { recursive: true });
}

const runtimeFiles = {
  loader: await emitScript("pyodide", "js/pyodide-private/loader.ts", {
    external: ["node:*"],
    alias: { ws: "./js/pyodide-private/no-sockets.ts" },
    plugins: [patchPyodide],
    // Pyodide's code is minified already, and finds some of its own functions by name.
    minify: false,
    minifyWhitespace: true,
    logOverride: { "direct-eval": "silent" },
  }),
  // In Node, Pyodide finds this file by its name.
  wasm: await emit(
    `pyodide-${await versionOf("pyodide")}/pyodide.asm.wasm`,
    await readFile("node_modules/pyodide/pyodide.asm.wasm"),
  ),
  translator: await emitBundle("translator"),
  micropip: await emitBundle("micropip"),
  timezones: await emitBundle("timezones"),
  worker: await emitScript("python-worker", "js/worker/main.ts", { keepNames: true }),
  png: await emitScript("fast-png", "fast-png"),
  engine: await emitScript("onnxruntime", "js/engine/script.ts", {
    // Drops its code for Node, which it does not need there, and which sets a global Worker.
    define: { "globalThis.process": "undefined" },
    external: ["module", "worker_threads", "fs", "os", "path", "url", "util"],
    plugins: [withoutTopLevelAwait],
  }),
  engineWasm: await emitHashed(
    "onnxruntime",
    "wasm",
    await readFile("node_modules/onnxruntime-web/dist/ort-wasm-simd-threaded.wasm"),
  ),
};

const libraries = await readLibraries();
Object.assign(runtimeFiles, await emitPacks(libraries, await traceStart(runtimeFiles, libraries)));

await build({
  ...COMMON,
  entryPoints: ENTRY_POINTS,
  external: ["node:*"],
  outdir: "dist",
  splitting: true,
  plugins: [manifest(runtimeFiles)],
});
await cp("build/types", "dist/types", { recursive: true });
// So that Node takes the scripts for modules wherever the folder is copied.
await writeFile("dist/package.json", '{ "type": "module" }\n');
await import("./build_cli.mjs");
