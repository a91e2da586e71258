import {
  elementScroll,
  observeElementOffset,
  observeElementRect,
  Virtualizer,
} from "@tanstack/virtual-core";
import type { PyObject } from "mstensor";
import { useEffect, useLayoutEffect, useRef, useState } from "preact/hooks";
import { type Answer, Job, type Work } from "../state/job.js";
import { inspector } from "../state/python.js";
import { type Item, refOf } from "../state/types.js";

/** The answer lasts only as long as the question. */
export function useJob<T>(question: string): [Answer<T>, (work: Work<T>) => void] {
  const job = useOwnJob<T>();
  useLayoutEffect(() => job.forget(), [question]);
  return [job.answerTo(question), (work) => void job.submit(question, work)];
}

/** Asks the inspector about a tensor. While `busy`, the value may answer an earlier question. */
export function useQuery<T>(item: Item, method: string, ...args: unknown[]): Answer<T> {
  const question = JSON.stringify([item.id, method, args]);
  const job = useOwnJob<T>();
  useEffect(() => {
    job.submit(question, async () => {
      const py: PyObject = await inspector.holding([item.source]);
      return py[method](refOf(item), ...args);
    });
  }, [question]);
  const answer = job.latest.value;
  return { ...answer, busy: answer.busy || answer.question !== question };
}

function useOwnJob<T>(): Job<T> {
  const [job] = useState(() => new Job<T>());
  useEffect(() => () => job.stop(), []);
  return job;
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
