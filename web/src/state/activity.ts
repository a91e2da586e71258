// What the page is busy with, and what it has to tell.
import { signal } from "@preact/signals";

export interface Task {
  readonly label: string;
  /** From 0 to 1, where it is known. */
  readonly share?: number;
}

export type Report = (share?: number, label?: string) => void;

export const tasks = signal<ReadonlyMap<symbol, Task>>(new Map());
export const failures = signal<readonly { subject: string; message: string }[]>([]);

export async function withProgress<T>(label: string, work: (report: Report) => Promise<T>) {
  const id = Symbol();
  let running = true;
  const report: Report = (share, stage = label) => {
    if (running) tasks.value = new Map(tasks.peek()).set(id, { label: stage, share });
  };
  report();
  try {
    return await work(report);
  } finally {
    running = false;
    tasks.value = new Map([...tasks.peek()].filter(([key]) => key !== id));
  }
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

export function reportFailure(subject: string, error: unknown): void {
  const others = failures.value.filter((each) => each.subject !== subject);
  failures.value = [...others, { subject, message: messageOf(error) }];
}
