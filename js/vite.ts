// `mstensor/vite`: `import pipeline from "./pipeline.py"`, through `mstensor build`.
import runtimeFiles from "mstensor:runtime-files";
import { createHash } from "node:crypto";
import { existsSync } from "node:fs";
import { basename, dirname, join, relative, resolve, sep } from "node:path";
import type { Plugin, ResolvedConfig, ViteDevServer } from "vite";
import { BuildError, Builder } from "./bundling/builder.js";
import { summaryOf } from "./bundling/command.js";
import { pythonImportsOf, SCRIPT, scriptsUnder } from "./bundling/importers.js";
import { ASSETS, scriptOf, writeModule, writeTypes } from "./bundling/output.js";

/** Described by its shape, so that it suits any version of Vite. */
export interface VitePlugin {
  /** Always "mstensor". */
  readonly name: string;
}

/** What the last build of an imported .py file gave. */
interface Built {
  inputs: string[];
  script?: string;
  error?: Error;
}

/**
 * Lets an app import .py files, keeps their types current, and swaps in one that is saved.
 * @example export default { plugins: [mstensor()] }
 */
export function mstensor(): VitePlugin {
  let config: ResolvedConfig;
  let server: ViteDevServer | undefined;
  let builder: Promise<Builder> | undefined;
  const built = new Map<string, Built>();
  /** Those whose types are kept current, whether or not a page has asked for them. */
  const typed = new Set<string>();
  const tell = (message: string) => config.logger.info(`mstensor: ${message}`);
  const python = () => (builder ??= Builder.start(tell));

  async function build(source: string): Promise<Built> {
    const running = await python();
    const key = createHash("sha256").update(source).digest("hex").slice(0, 10);
    const out = join(config.cacheDir, "mstensor", key);
    const result: Built = { inputs: [] };
    try {
      const plan = running.plan(source, out);
      writeModule(plan, out);
      writeTypes(plan.types, `${source}.d.ts`);
      const folder = relative(dirname(source), join(out, ASSETS)).replaceAll(sep, "/");
      result.script = scriptOf(plan, `./${folder}`, config.command === "serve");
      if (!built.has(source)) tell(`${relative("", source)}: ${summaryOf(plan)}`);
    } catch (error) {
      result.error = error as Error;
    }
    const kept = result.error ? (built.get(source)?.inputs ?? []) : [];
    result.inputs = [source, ...running.inputs(source), ...kept];
    built.set(source, result);
    return result;
  }

  async function updateTypes(sources: Iterable<string>): Promise<void> {
    for (const source of sources) {
      typed.add(source);
      try {
        if (existsSync(source)) writeTypes((await python()).types(source), `${source}.d.ts`);
      } catch (error) {
        // The build of that file tells what is wrong, where the user will see it.
        if (!(error instanceof BuildError)) throw error;
      }
    }
  }

  async function findImports(script: string): Promise<void> {
    const find = (specifier: string) => config.createResolver()(specifier, script);
    const sources = (await pythonImportsOf(script, find)).map((path) => resolve(path));
    await updateTypes(sources.filter((source) => !typed.has(source)));
  }

  /** Anyone who reaches the development server can ask it for a path. */
  function mayServe(source: string): boolean {
    const { strict, allow } = config.server.fs;
    const isInside = (folder: string) => `${source}${sep}`.startsWith(join(resolve(folder), sep));
    return !strict || typed.has(source) || allow.some(isInside);
  }

  const plugin: Plugin = {
    name: "mstensor",
    // Vite would come upon the package late, in a built module, and reload the page to bundle it.
    config: () => ({ optimizeDeps: { exclude: ["mstensor"] } }),
    configResolved(resolved) {
      config = resolved;
    },
    async configureServer(started) {
      server = started;
      for (const script of scriptsUnder(config.root)) await findImports(script);
    },
    load: {
      filter: { id: /\.py$/ },
      async handler(id) {
        if (!id.endsWith(".py") || !existsSync(id)) return null;
        const source = resolve(id);
        if (server && !mayServe(source) && !server.moduleGraph.getModuleById(id)?.importers.size) {
          this.error(`${id} is outside Vite's server.fs.allow, and no script imports it`);
        }
        const { script, error, inputs } = await build(source);
        if (server) server.watcher.add(inputs.filter(existsSync));
        else for (const input of inputs.filter(existsSync)) this.addWatchFile(input);
        if (error) this.error(error instanceof BuildError ? error.message : error);
        return script;
      },
    },
    // Vite copies every file that "mstensor" names, though the app took only its errors or enums.
    generateBundle(_, bundle) {
      const outputs = Object.values(bundle);
      const code = outputs.flatMap((each) => (each.type === "chunk" ? each.code : []));
      const ours = Object.values(runtimeFiles).map(({ path }) => path);
      for (const each of outputs) {
        if (each.type !== "asset" || !each.names.some((name) => ours.includes(name))) continue;
        if (!code.some((text) => text.includes(basename(each.fileName))))
          delete bundle[each.fileName];
      }
    },
    async closeBundle() {
      // A server that restarts gets a new plugin.
      if (!server) return;
      const last = builder;
      builder = undefined;
      (await last)?.close();
    },
    async hotUpdate({ type, file, modules }) {
      const path = resolve(file);
      if (this.environment.name !== "client" || path.endsWith(".d.ts")) return;
      if (type !== "delete" && SCRIPT.test(path)) await findImports(path);
      if (path.endsWith(".py")) await updateTypes([...typed].filter((each) => !built.has(each)));
      const changed = [];
      for (const [source, last] of built) {
        // A new file may be data, or the module that an import has failed for.
        if (!last.inputs.includes(path) && (type !== "create" || SCRIPT.test(path))) continue;
        const { script, error } = await build(source);
        if (script !== last.script || error?.message !== last.error?.message) changed.push(source);
      }
      const { moduleGraph } = this.environment;
      const nodes = changed.map((source) => moduleGraph.getModuleById(source.replaceAll(sep, "/")));
      return nodes.length
        ? [...new Set([...modules, ...nodes.filter((node) => !!node)])]
        : undefined;
    },
  };
  return plugin;
}

export default mstensor;
