// What differs between a browser and Node.
import type * as Fs from "node:fs";
import type * as Url from "node:url";

// Pyodide's own test, since its loader must agree with ours.
export const IN_NODE =
  typeof process === "object" && !!process.versions?.node && !("browser" in process);

/** An import that bundlers leave alone. */
export function importAtRunTime<Module>(specifier: string): Promise<Module> {
  return import(/* @vite-ignore */ /* webpackIgnore: true */ specifier);
}

export const nodeFs = (): Promise<typeof Fs> => importAtRunTime("node:fs");
export const nodeUrl = (): Promise<typeof Url> => importAtRunTime("node:url");

/** Resolves against the page, or in Node against the working directory. */
export async function absoluteUrl(place: string | URL): Promise<string> {
  if (!IN_NODE) return new URL(place, globalThis.document?.baseURI ?? location.href).href;
  const isUrl = /^[a-z]{2,}:/i.test(`${place}`);
  return isUrl ? `${place}` : (await nodeUrl()).pathToFileURL(`${place}`).href;
}

/** `fetch`, and in Node for file: URLs too. */
export async function fetchAnywhere(url: string, signal?: AbortSignal): Promise<Response> {
  if (!(IN_NODE && url.startsWith("file:"))) return fetch(url, { signal });
  return new Response(await (await nodeFs()).promises.readFile(new URL(url), { signal }));
}

/** A reader that blocks, for Python's `import`, which cannot wait. */
export async function blockingReader(): Promise<(url: string) => Uint8Array> {
  if (IN_NODE) {
    const { readFileSync } = await nodeFs();
    return (url) => readFileSync(new URL(url));
  }
  return (url) => {
    const request = new XMLHttpRequest();
    request.open("GET", url, false);
    // A page may block only for text. This charset keeps each byte in a character's low bits.
    request.overrideMimeType("text/plain; charset=x-user-defined");
    request.send();
    return Uint8Array.from(request.responseText, (character) => character.charCodeAt(0));
  };
}
