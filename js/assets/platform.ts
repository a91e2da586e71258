// What differs between a browser and Node.
import type * as Fs from "node:fs";
import type * as Url from "node:url";
import { classOf } from "../describe.js";

// Electron gives its pages and workers a `process`, and jsdom gives Node a `window`.
const IN_BROWSER =
  /^Window$|WorkerGlobalScope$/.test(classOf(globalThis)) && "isSecureContext" in globalThis;

export const IN_NODE =
  !IN_BROWSER &&
  typeof process === "object" &&
  !!process.versions?.node &&
  !(process as { browser?: boolean }).browser;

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
export async function fetchAnywhere(url: string, init: RequestInit = {}): Promise<Response> {
  if (!(IN_NODE && url.startsWith("file:"))) return fetch(url, init);
  const signal = init.signal ?? undefined;
  return new Response(await (await nodeFs()).promises.readFile(new URL(url), { signal }));
}

export type BlockingReader = (url: string) => Uint8Array;

/** A service worker has no request that blocks. */
export const CAN_BLOCK = IN_NODE || typeof XMLHttpRequest === "function";

/** A reader for Python's `import`, which cannot wait. */
export async function blockingReader(): Promise<BlockingReader> {
  if (IN_NODE) {
    const { readFileSync } = await nodeFs();
    return (url) => readFileSync(new URL(url));
  }
  return (url) => {
    const request = new XMLHttpRequest();
    request.open("GET", url, false);
    request.overrideMimeType(BYTES_AS_TEXT);
    request.send();
    if (request.status >= 400) throw new Error(`the server answered ${request.status}`);
    return lowBytes(request.responseText);
  };
}

/** A page may block only for text. This charset keeps each byte in a character's low bits. */
export const BYTES_AS_TEXT = "text/plain; charset=x-user-defined";

export function lowBytes(text: string): Uint8Array {
  const bytes = new Uint8Array(text.length);
  for (let index = 0; index < text.length; index++) bytes[index] = text.charCodeAt(index);
  return bytes;
}

/** In hexadecimal. Needs HTTPS or localhost. */
export async function sha256(content: Uint8Array | string): Promise<string> {
  const bytes = typeof content === "string" ? new TextEncoder().encode(content) : content;
  const digest = await crypto.subtle.digest("SHA-256", bytes as Uint8Array<ArrayBuffer>);
  return Array.from(new Uint8Array(digest), (byte) => byte.toString(16).padStart(2, "0")).join("");
}

export const sleep = (ms: number) => new Promise<void>((resolve) => setTimeout(resolve, ms));
