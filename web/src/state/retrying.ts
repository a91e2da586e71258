// What waits for Python after a start has failed.
import { clearFailures, type Remedies, reportFailure } from "./activity.js";
import { StartError } from "./python.js";

const SUBJECT = "Could not start Python";
const postponed = new Set<() => void>();

/** However much fails for want of Python, there is one notice, and its Retry does it all again. */
export function reportOrPostpone(
  subject: string,
  error: unknown,
  again: () => void,
  remedies?: Remedies,
): void {
  if (error instanceof StartError) {
    postponed.add(again);
    reportFailure(SUBJECT, error, { retry: resume });
  } else reportFailure(subject, error, remedies);
}

export function resume(): void {
  clearFailures((subject) => subject === SUBJECT);
  const actions = [...postponed];
  postponed.clear();
  for (const action of actions) action();
}
