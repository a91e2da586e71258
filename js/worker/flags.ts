// How a page tells a busy worker, which gets no messages, that a call is aborted. Shared memory
// needs special headers, so a flag is something that the worker can read until the page removes it.

/** What the worker gets of a flag: a `blob:` URL, or a file. */
export type FlagSource = string | Blob;

export interface Flag {
  readonly source: FlagSource;
  remove(): void;
}

declare const FileReaderSync: new () => { readAsArrayBuffer(blob: Blob): ArrayBuffer };

const FOLDER = "mstensor-flags";

/** In the worker. */
export function isReadable(source: FlagSource): boolean {
  try {
    if (typeof source !== "string") return !!new FileReaderSync().readAsArrayBuffer(source);
    const request = new XMLHttpRequest();
    request.open("GET", source, false);
    request.send();
    return request.status === 200;
  } catch {
    return false;
  }
}

/** The page's flags for one worker. One that was not removed serves the next call. */
export class Flags {
  readonly #lock: string;
  readonly #canRead: (source: FlagSource) => Promise<boolean>;
  readonly #all = new Set<Flag>();
  readonly #free: Flag[] = [];
  #kind: Promise<(() => Promise<Flag>) | undefined> | undefined;
  #files = 0;

  /** The worker holds `lock` for as long as it lives. */
  constructor(lock: string, canRead: (source: FlagSource) => Promise<boolean>) {
    this.#lock = lock;
    this.#canRead = canRead;
  }

  /** Nothing where the worker can read no kind of flag. */
  async take(): Promise<Flag | undefined> {
    this.#kind ??= this.#findKind();
    const make = await this.#kind;
    const flag = this.#free.pop() ?? (await make?.().catch(() => undefined));
    if (flag) this.#all.add(flag);
    return flag;
  }

  giveBack(flag: Flag): void {
    if (this.#all.has(flag)) this.#free.push(flag);
  }

  remove(flag: Flag): void {
    if (this.#all.delete(flag)) flag.remove();
  }

  close(): void {
    for (const flag of this.#all) this.remove(flag);
  }

  /** Each is tried first, since a read that a policy refuses must not pass for an abort. */
  async #findKind() {
    for (const make of [urlFlag, () => this.#fileFlag()]) {
      const flag = await make().catch(() => undefined);
      if (!flag) continue;
      this.#all.add(flag);
      if (await this.#canRead(flag.source)) {
        this.giveBack(flag);
        return make;
      }
      this.remove(flag);
    }
    console.warn(
      "mstensor: a signal can stop a running call only where it awaits, since this page's " +
        "Content Security Policy lacks `blob:` in `connect-src`",
    );
    return undefined;
  }

  /** No policy governs the origin's private file system. */
  async #fileFlag(): Promise<Flag> {
    const root = await navigator.storage.getDirectory();
    const folder = await root.getDirectoryHandle(FOLDER, { create: true });
    if (this.#files === 0) removeOrphans(folder).catch(() => {});
    const name = `${this.#lock} ${this.#files++}`;
    const file = await folder.getFileHandle(name, { create: true });
    // Reading an empty file succeeds even when it is gone.
    const stream = await file.createWritable();
    await stream.write("1");
    await stream.close();
    const remove = () => void folder.removeEntry(name).catch(() => {});
    return { source: await file.getFile(), remove };
  }
}

async function urlFlag(): Promise<Flag> {
  // Without a type, Firefox would parse it as XML.
  const source = URL.createObjectURL(new Blob([], { type: "text/plain" }));
  return { source, remove: () => URL.revokeObjectURL(source) };
}

/** A tab that was closed could not remove its own. */
async function removeOrphans(folder: FileSystemDirectoryHandle): Promise<void> {
  const names: string[] = [];
  for await (const name of (folder as unknown as { keys(): AsyncIterable<string> }).keys()) {
    names.push(name);
  }
  const { held = [] } = await navigator.locks.query();
  for (const name of names) {
    if (!held.some((lock) => name.startsWith(`${lock.name} `))) await folder.removeEntry(name);
  }
}
