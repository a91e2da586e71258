// Files become groups, one at a time and in the order that they came.
import { effect, signal } from "@preact/signals";
import {
  CHECK_CONNECTION,
  clearFailures,
  type Report,
  reportFailure,
  withProgress,
} from "./activity.js";
import { filesIn } from "./folders.js";
import { search } from "./listing.js";
import { inspector } from "./python.js";
import { readFile, UnknownKind, Unreadable } from "./reading.js";
import { reportOrPostpone, resume } from "./retrying.js";
import type { Group, Hints } from "./types.js";
import { addFile, groups, select, showViewer } from "./workspace.js";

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

export function openDropped({ items }: DataTransfer): void {
  const files: File[] = [];
  for (const item of items) {
    const [entry, file] = [item.webkitGetAsEntry(), item.getAsFile()];
    if (entry?.isDirectory) openFolder(entry as FileSystemDirectoryEntry);
    else if (file) files.push(file);
  }
  openFiles(files);
}

function openFolder(folder: FileSystemDirectoryEntry): void {
  withProgress(`Opening ${folder.name}`, () => filesIn(folder)).then(
    (files) => files.forEach(openOrAsk),
    (error) => reportFailure(NOT_OPENED + folder.name, error),
  );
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
    const response = await fetch(filename).catch((cause) => {
      throw new Error(`the download failed. ${CHECK_CONNECTION}`, { cause });
    });
    if (!response.ok) throw new Error(`the server answered ${response.status}`);
    const blob = await response.blob();
    const contents = await readFile(new File([blob], filename, { type: blob.type }), {}, report);
    contents.source.isSample = true;
    return addFile(contents);
  });
}

function openOrAsk(file: File): void {
  const subject = NOT_OPENED + file.name;
  const ask = () => {
    clearFailures((each) => each === subject);
    unexplained.value = [...unexplained.value, file];
  };
  openFile(file).then(show, (error) => {
    if (error instanceof UnknownKind) return ask();
    const remedies = error instanceof Unreadable ? {} : { openAsRaw: ask };
    reportOrPostpone(subject, error, () => openOrAsk(file), remedies);
  });
}

function show(group: Group): void {
  search.value = "";
  select(group);
  showViewer();
}

function openFile(file: File, hints: Hints = {}): Promise<Group> {
  return inTurn(file.name, async (report) => addFile(await readFile(file, hints, report)));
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
