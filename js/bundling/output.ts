// Writes a built module: its script, its types, and the runtime's files beside its own.
import runtimeFiles from "mstensor:runtime-files";
import { buildId } from "mstensor:worker-file";
import * as fs from "node:fs";
import { dirname, join } from "node:path";
import { isOptional } from "../assets/locate.js";
import { BuildError, type Plan } from "./builder.js";
import { inDist } from "./command-runtime.js";

/** The same in py_src/mstensor/bundling/folders.py. */
export const ASSETS = "mstensor-assets";
const LICENCES = ["NOTICE", "THIRD-PARTY-LICENSES.txt"];
const MARK = "// Written by `mstensor";
const HEAD = `${MARK} build\`. Change the Python, and build again.\n`;

/** The runtime's files that the module needs, by name. */
export function runtimeFilesOf({ optional }: Plan) {
  return Object.entries(runtimeFiles).filter(
    ([name]) => !isOptional(name) || optional.some((start) => name.startsWith(start)),
  );
}

/** `folder` leads from the script to its assets. With `isHot`, Vite can swap it for the next. */
export function scriptOf(plan: Plan, folder = `./${ASSETS}`, isHot = false): string {
  // Each URL is spelt out, so that bundlers copy its file.
  const asset = ({ path, size }: Plan["images"][number]) =>
    `{ path: "${path}", size: ${size}, url: new URL(${JSON.stringify(`${folder}/${path}`)}, import.meta.url).href }`;
  const facts = Object.entries({ ...plan.description, buildId });
  return `${HEAD}import { defineModule } from "mstensor/app";

const [python, start, configure] = defineModule({
${facts.map(([key, value]) => `  ${key}: ${JSON.stringify(value)},\n`).join("")}  images: [
${plan.images.map((image) => `    ${asset(image)},\n`).join("")}  ],
  runtime: {
${runtimeFilesOf(plan)
  .map(([name, file]) => `    ${name}: ${asset(file)},\n`)
  .join("")}  },
}${isHot ? ", import.meta.hot?.data" : ""});
${isHot ? "import.meta.hot?.accept();\n" : ""}
export default python;
export { configure, start };
`;
}

/** Returns the script's path. Other modules may have been built into `out` too. */
export function writeModule(plan: Plan, out: string): string {
  const stem = join(out, plan.description.name.split(".").pop() as string);
  for (const path of [...runtimeFilesOf(plan).map(([, file]) => file.path), ...LICENCES]) {
    const [from, to] = [inDist(path), join(out, ASSETS, path)];
    if (fs.statSync(to, { throwIfNoEntry: false })?.size === fs.statSync(from).size) continue;
    fs.mkdirSync(dirname(to), { recursive: true });
    fs.copyFileSync(from, to);
  }
  checkIsOurs(`${stem}.js`);
  writeTypes(plan.types, `${stem}.d.ts`);
  writeIfChanged(`${stem}.js`, scriptOf(plan));
  removeUnused(out);
  return `${stem}.js`;
}

export function writeTypes(types: string, path: string): void {
  checkIsOurs(path);
  writeIfChanged(path, HEAD + types);
}

function checkIsOurs(path: string): void {
  if (textOf(path)?.includes(MARK) === false) {
    throw new BuildError(`${path} was not written by mstensor, so it is left alone; move it away`);
  }
}

function writeIfChanged(path: string, text: string): void {
  // Git may have given it other line ends.
  if (textOf(path)?.replaceAll("\r\n", "\n") !== text) fs.writeFileSync(path, text);
}

/** Or the assets of every earlier build would pile up. */
function removeUnused(out: string): void {
  const scripts = fs.readdirSync(out, { withFileTypes: true }).filter((each) => each.isFile());
  const used = scripts.flatMap(({ name }) => (/\.m?js$/.test(name) ? textOf(join(out, name)) : []));
  for (const name of fs.readdirSync(join(out, ASSETS))) {
    const isOurs = /-[\da-f]{10}\.\w+$|^pyodide-\d/.test(name);
    if (isOurs && !used.some((text) => text?.includes(`${ASSETS}/${name}`))) {
      fs.rmSync(join(out, ASSETS, name), { recursive: true, force: true });
    }
  }
}

function textOf(path: string): string | undefined {
  return fs.existsSync(path) ? fs.readFileSync(path, "utf8") : undefined;
}
