// Finds the .py files that an app's scripts import, before any bundler has come to them.
import { accessSync, constants, existsSync, readdirSync, readFileSync } from "node:fs";
import { dirname, join, resolve } from "node:path";

export const SCRIPT = /\.([cm]?[jt]sx?|vue|svelte|astro)$/;
const IMPORT = /\b(?:from|import)\s*\(?\s*["']([^"'\n]+\.py)["']/g;
const NOT_SOURCE = /^(\..*|node_modules|dist|build|__pycache__)$/;

/** The scripts under `folder`, at any depth. */
export function* scriptsUnder(folder: string): Generator<string> {
  if (existsSync(join(folder, "pyvenv.cfg")) || !isReadable(folder)) return;
  for (const entry of readdirSync(folder, { withFileTypes: true })) {
    const path = join(folder, entry.name);
    if (entry.isDirectory() && !NOT_SOURCE.test(entry.name)) yield* scriptsUnder(path);
    else if (entry.isFile() && SCRIPT.test(entry.name)) yield path;
  }
}

function isReadable(path: string): boolean {
  try {
    accessSync(path, constants.R_OK);
    return true;
  } catch {
    return false;
  }
}

/** `find` resolves a specifier that is not relative, such as an alias. */
export async function pythonImportsOf(
  script: string,
  find: (specifier: string) => Promise<string | undefined>,
): Promise<string[]> {
  if (!isReadable(script)) return [];
  const found = Array.from(readFileSync(script, "utf8").matchAll(IMPORT), ([, specifier = ""]) =>
    specifier.startsWith(".") ? resolve(dirname(script), specifier) : find(specifier),
  );
  return (await Promise.all(found)).filter((path) => !!path && existsSync(path)) as string[];
}
