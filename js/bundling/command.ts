// `npx mstensor build`.
import { relative, resolve } from "node:path";
import { parseArgs } from "node:util";
import { BuildError, Builder, type Plan } from "./builder.js";
import { runtimeFilesOf, writeModule } from "./output.js";

const USAGE = `usage: mstensor build FILE.py|PACKAGE... --out DIR

Writes an ES module for each, with its types and its assets, for any bundler.
Dependencies come from a PEP 723 block or pyproject.toml, and are locked in pylock.toml.`;
const MAX_LISTED = 12;

const tell = (message: string) => console.error(`mstensor: ${message}`);

/** Returns the exit status. */
export async function runBuild(args: string[]): Promise<number> {
  let sources: string[];
  let out: string;
  try {
    const options = { out: { type: "string" }, help: { type: "boolean", short: "h" } } as const;
    const { values, positionals } = parseArgs({ args, options, allowPositionals: true });
    if (values.help) {
      console.log(USAGE);
      return 0;
    }
    if (!values.out || !positionals.length) throw new Error("expected a module, and --out");
    [sources, out] = [positionals, resolve(values.out)];
  } catch (error) {
    console.error(`${USAGE}\n\nmstensor: ${(error as Error).message}`);
    return 2;
  }
  const builder = await Builder.start(tell);
  try {
    const written = new Set<string>();
    for (const source of sources) {
      const plan = builder.plan(resolve(source), out);
      const stem = plan.description.name.replace(/.*\./, "");
      if (written.has(stem)) throw new BuildError(`two modules would both be ${stem}.js`);
      written.add(stem);
      console.log(`${relative("", writeModule(plan, out))}: ${summaryOf(plan)}`);
    }
    return 0;
  } catch (error) {
    if (!(error instanceof BuildError || "syscall" in Object(error))) throw error;
    tell((error as Error).message);
    return 1;
  } finally {
    builder.close();
  }
}

/** All that is about to be published. */
export function summaryOf(plan: Plan): string {
  const assets = [...plan.images, ...runtimeFilesOf(plan).map(([, file]) => file)];
  const megabytes = assets.reduce((sum, { size }) => sum + size, 0) / 1e6;
  const lists = {
    packages: Object.entries(plan.description.packages).map((each) => each.join(" ")),
    code: shortened(Object.keys(plan.description.modules)),
    data: shortened(plan.data),
    models: plan.optional.map((name) => `the ${name}`),
  };
  const lines = Object.entries(lists).map(([title, items]) =>
    items.length ? `\n  ${title}: ${items.join(", ")}` : "",
  );
  return `${megabytes.toFixed(1)} MB of assets, with Python and NumPy${lines.join("")}`;
}

function shortened(items: string[]): string[] {
  const more = items.length - MAX_LISTED;
  return more > 0 ? [...items.slice(0, MAX_LISTED), `and ${more} more`] : items;
}
