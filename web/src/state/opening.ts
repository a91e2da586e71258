// Files become groups, one at a time and in the order that they came.
import { signal } from "@preact/signals";
import { PythonError } from "mstensor";
import { type Report, reportFailure, withProgress } from "./activity.js";
import { search } from "./listing.js";
import { collect, inspector } from "./python.js";
import type { Group, Hints } from "./types.js";
import { addFile, readSource, select } from "./workspace.js";

const SELF_DESCRIBING = /\.(ms|npy|npz|safetensors|record)$/i;
const MAX_FILE_BYTES = 2 ** 31 - 1;

/** Files that do not say what they hold, until the user does. */
export const unexplained = signal<readonly File[]>([]);

let queue: Promise<unknown> = Promise.resolve();

/** Settles when the files that have come so far are open, or refused. */
export const filesSettled = () => queue;

export function openFiles(files: Iterable<File>): void {
  for (const file of files) {
    openFile(file).then(show, (error) => {
      const isUnknown = error instanceof PythonError && error.type === "FormatError";
      if (isUnknown && file.size && !SELF_DESCRIBING.test(file.name)) {
        unexplained.value = [...unexplained.value, file];
      } else reportFailure(`Could not open ${file.name}`, error);
    });
  }
}

export async function openExplained(file: File, hints: Hints): Promise<void> {
  show(await openFile(file, hints));
  dismiss(file);
}

export function dismiss(file: File): void {
  unexplained.value = unexplained.value.filter((each) => each !== file);
}

export function openSample(filename: string): Promise<Group> {
  const fetched = fetch(filename).then(async (response) => {
    if (!response.ok) throw new Error(`the server answered ${response.status}`);
    const blob = await response.blob();
    return new File([blob], filename, { type: blob.type });
  });
  return inTurn(filename, async (report) => read(await fetched, {}, report));
}

function show(group: Group): void {
  search.value = "";
  select(group);
}

function openFile(file: File, hints: Hints = {}): Promise<Group> {
  return inTurn(file.name, (report) => read(file, hints, report));
}

function inTurn(filename: string, open: (report: Report) => Promise<Group>): Promise<Group> {
  const earlier = queue;
  const opened = withProgress(`Opening ${filename}`, async (report) => {
    report(undefined, `${filename} is waiting its turn`);
    await earlier;
    await inspector.start();
    report();
    return open(report);
  });
  queue = opened.catch(() => {});
  return opened;
}

async function read(file: File, hints: Hints, report: Report): Promise<Group> {
  if (file.size > MAX_FILE_BYTES) {
    throw new RangeError(`expected at most ${MAX_FILE_BYTES} bytes, got ${file.size}`);
  }
  // A File stops being readable once it changes on disk, and open work must outlive that.
  const copy = new Blob([await new Response(file.stream()).blob()], { type: file.type });
  // Systems take ".raw" for a camera's image.
  if (hints.kind || !file.type.startsWith("image/") || /\.raw$/i.test(file.name)) {
    return addFile(file.name, await readSource(copy, file.name, hints, report));
  }
  const { runtime, py } = await inspector.start();
  const name = file.name.replace(/(?<=.)\.[^.]*$/, "");
  const options = { name, channels: "RGBA", dtype: "uint8", format: "NHWC" } as const;
  const pixels = await runtime.fromImage(copy, options);
  const { blob } = await collect((writePiece) => py.pack_image(pixels, writePiece));
  return addFile(file.name, await readSource(blob, file.name, {}, report), copy);
}
