// The option `packages`: micropip installs them once, and later starts put the same files in place.

import { splitHeader } from "../assets/header.js";
import { locateFolder } from "../assets/locate.js";
import { PACKS } from "../assets/packs.js";
import type { Parts } from "../assets/parts.js";
import { absoluteUrl, fetchAnywhere, IN_NODE, sha256 } from "../assets/platform.js";
import type { Catalogue } from "../pyodide-private/loader.js";
import type { ImageHeader } from "../python/installed.js";
import { packageStore, Store } from "../python/store.js";
import type { Session } from "../wire/session.js";
import { compileInBackground } from "../worker/background.js";
import type { SetupTarget } from "../worker/protocol.js";
import type { SpawnOptions } from "./options.js";

const PLACEHOLDER = "{package_name}";
const PYPI = `https://pypi.org/simple/${PLACEHOLDER}/`;
// A bundler may have made a small wheel a data: URL.
const WHEEL = /^\S+\.whl([?#].*)?$|^(data|blob):/;
// An index that is slower than this does not hold up a start whose packages are stored.
const INDEX_PATIENCE_MS = 2000;

type Source = string | [url: string, bytes: ArrayBuffer];

/** What is stored beside an image. */
interface Note {
  /** The hash of each page of the index that the versions were chosen from, by its URL. */
  listings: Record<string, string | undefined>;
  isCompiled?: boolean;
}

/** Fetches what it can while Python starts. The step is repeated at each restart of a worker. */
export async function planPackages(supply: Parts, options: SpawnOptions, catalogue?: Catalogue) {
  const { packages = [], packageIndex, cache = true } = options;
  // Packages import much of the standard library, and would have to block for it.
  const rest = Promise.allSettled(IN_NODE ? [] : PACKS.map((name) => supply.get(name)));
  const index = packageIndex && (await indexTemplate(packageIndex));
  const sources = await Promise.all(packages.map(packageSource));
  // Behind "name @ URL" is a file that we do not see change.
  const isKnown = sources.every((source) => typeof source !== "string" || !source.includes("@"));
  const isStored =
    cache && isKnown && !("pyodide" in options && options.pyodide) && Store.isAvailable();
  const identity = isStored && [await Promise.all(sources.map(identify)), index, catalogue];
  const store = identity ? packageStore(supply.files, identity) : undefined;
  const compileLater = (image: Uint8Array, note: Note) => {
    const compiled = JSON.stringify({ ...note, isCompiled: true });
    compileInBackground(supply, image, async (result) => store?.write(result, compiled));
  };
  let [image, note] = (store && (await readFresh(store))) ?? [];
  if (image && note && !note.isCompiled) compileLater(image, note);
  await rest;

  const install = async (session: Session, target: SetupTarget, isRepeated: boolean) => {
    const isClean = !(await target.hasPackages());
    if (image && isClean) return target.restoreImage(image);
    await target.install("micropip");
    const request = session.request(null, "bridge.packages.install", [sources, index]);
    session.read(await target.call(request));
    if (!isClean || !(store || isRepeated)) return;
    const captured = await target.captureImage();
    image = captured;
    if (!store) return;
    const keep = async () => {
      const noted = { listings: await hashListings(listingUrls(captured, index || PYPI)) };
      await store.write(captured, JSON.stringify(noted));
      compileLater(captured, noted);
    };
    // With storage full or denied, the next start installs them again.
    const release = supply.retain();
    keep().then(release, release);
  };
  // The first worker of a pool installs them, and the others get its files.
  let turn: Promise<unknown> = Promise.resolve();
  return (...args: Parameters<typeof install>) => {
    const done = image ? install(...args) : turn.then(() => install(...args));
    turn = done.catch(() => {});
    return done;
  };
}

/** The URL of a package's page, with a placeholder for its name. */
async function indexTemplate(index: string | URL): Promise<string> {
  const url = new URL(await absoluteUrl(index));
  const placeholder = /(\{|%7B)package_name(\}|%7D)/gi;
  if (url.href.search(placeholder) < 0)
    url.pathname = url.pathname.replace(/\/*$/, `/${PLACEHOLDER}/`);
  return url.href.replace(placeholder, PLACEHOLDER);
}

/** The app's own copy of Pyodide's packages. Without a list of its own, it follows Pyodide's. */
export async function locateCatalogue({ packageBaseUrl }: SpawnOptions) {
  if (packageBaseUrl === undefined) return undefined;
  const url = await locateFolder(packageBaseUrl, "packageBaseUrl");
  const lockFile = await fetchAnywhere(`${url}pyodide-lock.json`)
    .then((response) => (response.ok ? response.json() : undefined))
    .catch(() => undefined);
  return { url, lockFile } satisfies Catalogue;
}

/** The stored image, unless an index has changed since. One that is out of reach has not. */
async function readFresh(store: Store): Promise<[Uint8Array, Note] | undefined> {
  try {
    const stored = await store.open();
    if (!stored) return undefined;
    const note: Note = JSON.parse(stored.note);
    const signal = AbortSignal.timeout(INDEX_PATIENCE_MS);
    const now = await hashListings(Object.keys(note.listings), signal);
    const isFresh = Object.entries(now).every(
      ([url, hash]) => !hash || hash === note.listings[url],
    );
    return isFresh ? [await stored.bytes, note] : undefined;
  } catch {
    return store.clear();
  }
}

function listingUrls(image: Uint8Array, index: string): string[] {
  return Object.entries(splitHeader<ImageHeader>(image)[0].sources)
    .filter(([, source]) => /^(pypi$|https?:)/.test(source))
    .map(([name]) => name.toLowerCase().replace(/[-_.]+/g, "-"))
    .map((name) => index.replaceAll(PLACEHOLDER, name));
}

async function hashListings(urls: string[], signal?: AbortSignal): Promise<Note["listings"]> {
  // As micropip asks, so that the browser's cache may answer.
  const headers = { accept: "application/vnd.pypi.simple.v1+json, */*;q=0.01" };
  const hash = async (url: string) => {
    const response = await fetch(url, { headers, signal });
    return response.ok ? sha256(await response.text()) : "";
  };
  const entries = urls.map(async (url) => [url, await hash(url).catch(() => "")]);
  return Object.fromEntries(await Promise.all(entries));
}

async function identify(source: Source): Promise<string> {
  return typeof source === "string" ? source : sha256(new Uint8Array(source[1]));
}

/** A name as it is; a wheel's URL and bytes. */
async function packageSource(requirement: string): Promise<Source> {
  if (!WHEEL.test(requirement)) return requirement;
  const url = await absoluteUrl(requirement);
  const shown = url.startsWith("data:") ? "a data: URL" : url;
  const attempt = async (cache: RequestCache): Promise<Source> => {
    const response = await fetchAnywhere(url, { cache });
    if (!response.ok) throw new Error(`the server answered ${response.status}`);
    const bytes = await response.arrayBuffer();
    // A zip ends with this record, and a comment of at most 64 KB.
    const end = new TextDecoder("latin1").decode(bytes.slice(-65_557));
    if (!end.includes("PK\x05\x06")) throw new Error("it is not a wheel, or is cut short");
    return [shown, bytes];
  };
  try {
    return await attempt("default").catch(() => attempt("reload"));
  } catch (cause) {
    throw new Error(`packages: could not load ${shown}: ${(cause as Error).message}`, { cause });
  }
}
