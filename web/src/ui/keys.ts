const STEPS: Record<string, number> = {
  ArrowDown: 1,
  ArrowUp: -1,
  PageDown: 10,
  PageUp: -10,
  End: Infinity,
  Home: -Infinity,
};

/** The row to which a key moves from `current`, or -1 if it is no key for moving. */
export function rowAfter(event: KeyboardEvent, current: number, count: number): number {
  const step = STEPS[event.key];
  if (!step) return -1;
  event.preventDefault();
  return Math.min(Math.max(current + step, 0), count - 1);
}
