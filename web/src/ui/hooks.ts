import {
  elementScroll,
  observeElementOffset,
  observeElementRect,
  Virtualizer,
} from "@tanstack/virtual-core";
import type { PyObject } from "mstensor";
import { useEffect, useLayoutEffect, useRef, useState } from "preact/hooks";
import { messageOf } from "../state/activity.js";
import { inspector } from "../state/python.js";
import { type Item, refOf } from "../state/types.js";

export interface Answer<T> {
  /** The latest that came, which may be to an earlier question while `busy`. */
  value?: T;
  error?: string;
  busy: boolean;
}

/** Runs one job at a time. Of those that come meanwhile, only the last is run. */
export function useJob<T>(): [Answer<T>, (job: () => Promise<T>) => void] {
  const [answer, setAnswer] = useState<Answer<T>>({ busy: false });
  const state = useRef<{ running: boolean; next?: () => Promise<T> }>({ running: false }).current;
  useEffect(
    () => () => {
      state.next = undefined;
    },
    [],
  );
  async function submit(job: () => Promise<T>) {
    state.next = job;
    if (state.running) return;
    state.running = true;
    setAnswer(({ value }) => ({ value, busy: true }));
    while (state.next) {
      const current = state.next;
      state.next = undefined;
      const result = await current().then(
        (value) => ({ value }),
        (error) => ({ error: messageOf(error) }),
      );
      setAnswer({ ...result, busy: !!state.next });
    }
    state.running = false;
  }
  return [answer, submit];
}

/** Asks the inspector about a tensor, and again whenever the question changes. */
export function useQuery<T>(item: Item, method: string, ...args: unknown[]): Answer<T> {
  const question = JSON.stringify([item.id, method, args]);
  const [{ value, error, busy }, submit] = useJob<{ question: string; reply: T }>();
  useEffect(() => {
    submit(async () => {
      const py: PyObject = await inspector.holding([item.source]);
      return { question, reply: await py[method](refOf(item), ...args) };
    });
  }, [question]);
  return { value: value?.reply, error, busy: busy || (!error && value?.question !== question) };
}

/** Which rows of a long list are in sight. */
export function useVirtualRows(count: number, heightOf: (index: number) => number, rows: unknown) {
  const scroller = useRef<HTMLDivElement>(null);
  const [, redraw] = useState({});
  const options = {
    count,
    estimateSize: heightOf,
    overscan: 6,
    getScrollElement: () => scroller.current,
    observeElementRect,
    observeElementOffset,
    scrollToFn: elementScroll,
    onChange: () => redraw({}),
  };
  const [virtualizer] = useState(() => new Virtualizer<HTMLDivElement, Element>(options));
  virtualizer.setOptions(options);
  useLayoutEffect(() => virtualizer._didMount(), []);
  useLayoutEffect(() => virtualizer._willUpdate());
  useLayoutEffect(() => virtualizer.measure(), [rows]);
  return { scroller, virtualizer };
}
