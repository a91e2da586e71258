// Files become groups, one at a time and in the order that they came.
import { effect, signal } from "@preact/signals";
import { PythonError } from "mstensor";
import { clearFailures, messageOf, type Report, withProgress } from "./activity.js";
import { search } from "./listing.js";
import { collect, inspector } from "./python.js";
import { reportOrPostpone, resume } from "./retrying.js";
import type { Group, Hints } from "./types.js";
import { addFile, groups, readSource, select, showViewer } from "./workspace.js";

const MAX_FILE_BYTES = 2 ** 31 - 1;
const IMAGE_START = /^(\x89PNG\r\n|\xff\xd8\xff|GIF8[79]a|RIFF....WEBP)/s;
const NOT_OPENED = "Could not open ";

/** Files that do not say what they hold, until the user does. */
export const unexplained = signal<readonly File[]>([]);

let queue: Promise<unknown> = Promise.resolve();

// A page that listens is kept out of the back-forward cache, so this one does only when it must.
effect(() => {
  if (!groups.value.some(({ source }) => source && !source.isSample)) return undefined;
  const warn = (event: Event) => event.preventDefault();
  addEventListener("beforeunload", warn);
  return () => removeEventListener("beforeunload", warn);
});

/** Settles when the files that have come so far are open, or refused. */
export const filesSettled = () => queue;

export function openFiles(files: Iterable<File>): void {
  clearFailures((subject) => subject.startsWith(NOT_OPENED));
  for (const file of files) openOrAsk(file);
}

export async function openExplained(file: File, hints: Hints): Promise<void> {
  show(await openFile(file, hints));
  dismiss(file);
}

export function dismiss(file: File): void {
  unexplained.value = unexplained.value.filter((each) => each !== file);
}

/** One that is open already is not opened again. */
export function openSample(filename: string): Promise<Group> {
  return inTurn(filename, async (report) => {
    clearFailures((subject) => subject === NOT_OPENED + filename);
    const open = groups.value.find(
      ({ source }) => source?.isSample && source.filename === filename,
    );
    if (open) return open;
    const response = await fetch(filename);
    if (!response.ok) throw new Error(`the server answered ${response.status}`);
    const blob = await response.blob();
    const contents = await read(new File([blob], filename, { type: blob.type }), {}, report);
    contents.source.isSample = true;
    return addFile(contents);
  });
}

function openOrAsk(file: File): void {
  openFile(file).then(show, (error) => {
    if (error instanceof PythonError && error.type === "UnknownKind") {
      unexplained.value = [...unexplained.value, file];
    } else reportOrPostpone(NOT_OPENED + file.name, error, () => openOrAsk(file));
  });
}

function show(group: Group): void {
  search.value = "";
  select(group);
  showViewer();
}

function openFile(file: File, hints: Hints = {}): Promise<Group> {
  return inTurn(file.name, async (report) => addFile(await read(file, hints, report)));
}

function inTurn(filename: string, open: (report: Report) => Promise<Group>): Promise<Group> {
  const earlier = queue;
  const opened = withProgress(`Opening ${filename}`, async (report) => {
    report(undefined, `${filename} is waiting its turn`);
    await earlier;
    await inspector.start();
    resume();
    report();
    return open(report);
  });
  queue = opened.catch(() => {});
  return opened;
}

async function read(file: File, hints: Hints, report: Report) {
  if (file.size > MAX_FILE_BYTES) {
    throw new RangeError(`expected at most ${MAX_FILE_BYTES} bytes, got ${file.size}`);
  }
  // A File stops being readable once it changes on disk, and open work must outlive that.
  const copy = new Blob([await new Response(file.stream()).blob()], { type: file.type });
  const head = String.fromCharCode(...new Uint8Array(await copy.slice(0, 32).arrayBuffer()));
  // Systems take ".raw" for a camera's image.
  const isNamedImage = file.type.startsWith("image/") && !/\.raw$/i.test(file.name);
  if (hints.kind || !(isNamedImage || IMAGE_START.test(head))) {
    return readSource(copy, file.name, hints, report);
  }
  const { runtime, py } = await inspector.start();
  const name = file.name.replace(/(?<=.)\.[^.]*$/, "");
  const isPngOf16Bits = head.startsWith("IHDR", 12) && head.charCodeAt(24) === 16;
  const dtype = isPngOf16Bits ? "uint16" : "uint8";
  const options = { name, channels: "RGBA", dtype, format: "NHWC" } as const;
  const pixels = await runtime.fromImage(copy, options).catch((cause) => {
    // What comes before the fault is for whoever calls the function.
    throw new Error(messageOf(cause).replace(/^fromImage: (expected .*?: )?/, ""), { cause });
  });
  const { blob } = await collect((writePiece) => py.pack_image(pixels, writePiece));
  const contents = await readSource(blob, file.name, {}, report);
  contents.source.image = copy;
  return contents;
}
