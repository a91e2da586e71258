// Work for the next visit, done by a worker from the files that this one fetched.
import type { Parts } from "../assets/parts.js";
import { Store, snapshotStore } from "../python/store.js";
import { Thread } from "./thread.js";

// Lets the page do its first work before a second interpreter takes a core.
const DELAY_MS = 500;

export function snapshotInBackground(supply: Parts): void {
  inBackground(supply, async (thread) => {
    if (!(await snapshotStore(supply.files).isEmpty())) return;
    await thread().ask((remote) => remote.makeSnapshot(supply.files));
  });
}

export function compileInBackground(
  supply: Parts,
  image: Uint8Array,
  keep: (compiled: Uint8Array) => Promise<void>,
): void {
  inBackground(supply, async (thread) => {
    await keep(await thread().ask((remote) => remote.compileImage(supply.files, image)));
  });
}

/** One job at a time, over all of the origin's tabs. It outlasts the runtime that asked for it. */
function inBackground(supply: Parts, job: (thread: () => Thread) => Promise<void>): void {
  if (!Store.isAvailable()) return;
  const release = supply.retain();
  let thread: Thread | undefined;
  const work = async () => {
    await navigator.locks.request("mstensor-background", () =>
      job(() => (thread = new Thread(supply))).finally(() => thread?.end(undefined)),
    );
  };
  // With storage full or denied, or workers forbidden, the next start is simply a normal one.
  setTimeout(() => work().then(release, release), DELAY_MS);
}
