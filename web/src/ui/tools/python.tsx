import type { EditorView } from "@codemirror/view";
import { useEffect, useLayoutEffect, useRef } from "preact/hooks";
import {
  code,
  currentRun,
  EXAMPLE,
  outcome,
  printed,
  runCode,
  stopCode,
} from "../../state/computing.js";
import { createEditor, markFailedLine, replaceCode } from "./editor.js";

export function PythonTool() {
  const holder = useRef<HTMLDivElement>(null);
  const editor = useRef<EditorView | null>(null);
  useLayoutEffect(() => {
    editor.current = createEditor(holder.current as HTMLElement);
    return () => editor.current?.destroy();
  }, []);
  useEffect(() => {
    if (editor.current) markFailedLine(editor.current, outcome.value.line ?? null);
  }, [outcome.value]);
  const isRunning = !!currentRun.value;
  return (
    <>
      <div ref={holder} class="editor" />
      <div class="row">
        <button type="button" class="primary" aria-disabled={isRunning} onClick={() => runCode()}>
          Run
        </button>
        <button type="button" aria-disabled={!isRunning} onClick={() => isRunning && stopCode()}>
          Stop
        </button>
        {code.value !== EXAMPLE && (
          <button
            type="button"
            class="quiet"
            onClick={() => editor.current && replaceCode(editor.current, EXAMPLE)}
          >
            Restore the example
          </button>
        )}
      </div>
      <Output />
      <p class="hint">
        <code>tensors[name]</code> is an ndarray; <code>tensors.tensor(name)</code> keeps format and
        quant params. Esc, then Tab, leaves the editor.
      </p>
    </>
  );
}

function Output() {
  const log = useRef<HTMLDivElement>(null);
  const { note, traceback } = outcome.value;
  useLayoutEffect(() => log.current?.scrollTo(0, log.current.scrollHeight));
  return (
    <div ref={log} class="output" role="log" aria-label="Output" aria-busy={!!currentRun.value}>
      {printed.value && <pre>{printed.value}</pre>}
      {traceback && <pre class="traceback">{traceback}</pre>}
      {note && <p class="hint">{note}</p>}
    </div>
  );
}
