import type { Supply } from "../assets/parts.js";
import { SnapshotStore } from "../python/snapshot-store.js";
import { Thread } from "./thread.js";

// Lets the page do its first work before a second interpreter takes a core.
const DELAY_MS = 500;

/** Has a worker make the snapshot for the next start, from the files that this one fetched. */
export function snapshotInBackground(supply: Supply): void {
  if (!SnapshotStore.isAvailable()) return;
  // With storage full or denied, or workers forbidden, the next start is simply a normal one.
  setTimeout(() => makeIfMissing(supply).catch(() => {}), DELAY_MS);
}

async function makeIfMissing(supply: Supply): Promise<void> {
  await navigator.locks.request("mstensor-snapshot", { ifAvailable: true }, async (lock) => {
    if (!lock || !(await new SnapshotStore(supply.files).wantsOne())) return;
    const thread = new Thread(supply);
    try {
      await thread.ask((remote) => remote.makeSnapshot(supply.files));
    } finally {
      thread.end(undefined);
    }
  });
}
