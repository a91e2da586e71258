// What the page is busy with, and what it has to tell.
import { signal } from "@preact/signals";

export interface Task {
  readonly label: string;
  /** From 0 to 1, where it is known. */
  readonly share?: number;
}

interface Failure {
  readonly subject: string;
  readonly message: string;
  readonly retry?: () => void;
}

export type Report = (share?: number, label?: string) => void;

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
  const message = error instanceof Error ? error.message : String(error);
  // After a failed download, the package goes on to advise whoever serves it.
  return message.replace(
    /Serve the files of the package.*/s,
    "Check your connection, and try again.",
  );
}

export function reportFailure(subject: string, error: unknown, retry?: () => void): void {
  const others = failures.value.filter((each) => each.subject !== subject);
  failures.value = [...others, { subject, message: messageOf(error), retry }];
}

export function clearFailures(isOver: (subject: string) => boolean): void {
  failures.value = failures.value.filter(({ subject }) => !isOver(subject));
}
