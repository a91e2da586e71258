// Writes dist/workbench/. The package is not bundled in: the page imports it from the folder above.
import { copyFile, readdir, readFile, rm, writeFile } from "node:fs/promises";
import { build } from "esbuild";
import { Marked } from "marked";

const OUT = "dist/workbench";
const PYTHON = "web/python/workbench";

const entryPointsOfDist = {
  name: "entry-points-of-dist",
  setup({ onResolve }) {
    onResolve({ filter: /^mstensor(\/|$)/ }, ({ path }) => ({
      path: `../${path.split("/")[1] ?? "index"}.js`,
      external: true,
    }));
  },
};

// As it loads, uPlot hands the browser's language to Intl, which throws on one such as "C".
const uplotInEnglish = {
  name: "uplot-in-english",
  setup({ onLoad }) {
    onLoad({ filter: /uPlot\.esm\.js$/ }, async ({ path }) => ({
      contents: (await readFile(path, "utf8")).replaceAll("nav.language", '"en"'),
    }));
  },
};

async function pythonFiles() {
  const names = (await readdir(PYTHON)).filter((name) => name.endsWith(".py"));
  const entry = async (name) => [`workbench/${name}`, await readFile(`${PYTHON}/${name}`, "utf8")];
  return Object.fromEntries(await Promise.all(names.map(entry)));
}

async function notice(folder) {
  const { name, version, license } = JSON.parse(await readFile(`${folder}/package.json`));
  const file = (await readdir(folder)).find((each) => /^licen[cs]e/i.test(each));
  if (!file) throw new Error(`${name} is bundled, but has no licence file to ship`);
  return `${name} ${version} (${license})\n\n${await readFile(`${folder}/${file}`, "utf8")}`;
}

/** The other docs and the picture are not shipped, so links to them become plain text. */
async function manual() {
  const renderer = {
    image: () => "",
    link({ href, tokens }) {
      return href.startsWith("https:") ? false : this.parser.parseInline(tokens);
    },
  };
  const text = new Marked({ renderer }).parse(await readFile("docs/workbench.md", "utf8"));
  return (await readFile("web/src/manual.html", "utf8")).replace("<!-- text -->", () => text);
}

await rm(OUT, { recursive: true, force: true });
const { metafile } = await build({
  entryPoints: { main: "web/src/main.tsx" },
  outdir: OUT,
  bundle: true,
  minify: true,
  format: "esm",
  target: "es2022",
  logLevel: "warning",
  metafile: true,
  define: { PYTHON_FILES: JSON.stringify(await pythonFiles()) },
  plugins: [entryPointsOfDist, uplotInEnglish],
});

const libraries = new Set(
  Object.keys(metafile.inputs).flatMap(
    (path) => path.match(/^.*node_modules\/(?:@[^/]+\/)?[^/]+/) ?? [],
  ),
);
const notices = await Promise.all([...libraries].sort().map(notice));
await writeFile(`${OUT}/licences.txt`, notices.join(`\n${"=".repeat(80)}\n\n`));
for (const name of ["photo.jpg", "digits.ms"])
  await copyFile(`web/samples/${name}`, `${OUT}/${name}`);
await copyFile("web/src/index.html", `${OUT}/index.html`);
await writeFile(`${OUT}/manual.html`, await manual());
