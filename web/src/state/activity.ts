// What the page is busy with, and what it has to tell.
import { signal } from "@preact/signals";
import { PythonError } from "mstensor";

export interface Task {
  readonly label: string;
  /** From 0 to 1, where it is known. */
  readonly share?: number;
}

interface Failure {
  readonly subject: string;
  readonly message: string;
  /** Takes the place of Dismiss. */
  readonly retry?: () => void;
  readonly openAsRaw?: () => void;
}

export type Remedies = Pick<Failure, "retry" | "openAsRaw">;

export type Report = (share?: number, label?: string) => void;

export const CHECK_CONNECTION = "Check your connection, and try again.";

export const tasks = signal<ReadonlyMap<symbol, Task>>(new Map());
export const failures = signal<readonly Failure[]>([]);

/** With `stop`, it rejects at once, whatever the work still waits for. */
export async function withProgress<T>(
  label: string,
  work: (report: Report) => Promise<T>,
  stop?: AbortSignal,
) {
  const id = Symbol();
  let running = true;
  const report: Report = (share, stage = label) => {
    if (running) tasks.value = new Map(tasks.peek()).set(id, { label: stage, share });
  };
  report();
  try {
    return await new Promise<T>((resolve, reject) => {
      stop?.addEventListener("abort", () => reject(stop.reason));
      work(report).then(resolve, reject);
    });
  } finally {
    running = false;
    tasks.value = new Map([...tasks.peek()].filter(([key]) => key !== id));
  }
}

export function messageOf(error: unknown): string {
  if (error instanceof PythonError && error.type === "MemoryError") {
    return "There is not enough memory for this. Close some files, and try again.";
  }
  const message = error instanceof Error ? error.message : String(error);
  // The package names its own function and, after a failed download, advises whoever serves it.
  return message
    .replace(/^(fromImage|image): /, "")
    .replace(/Serve the files of the package.*/s, CHECK_CONNECTION);
}

export function reportFailure(subject: string, error: unknown, remedies: Remedies = {}): void {
  const others = failures.value.filter((each) => each.subject !== subject);
  failures.value = [...others, { subject, message: messageOf(error), ...remedies }];
}

export function clearFailures(isOver: (subject: string) => boolean): void {
  failures.value = failures.value.filter(({ subject }) => !isOver(subject));
}
