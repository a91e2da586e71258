import type { EditorView } from "@codemirror/view";
import { useEffect, useLayoutEffect, useRef } from "preact/hooks";
import { currentRun, outcome, printed, runCode, stopCode } from "../../state/computing.js";
import { type Aside, asides, code, discard, EXAMPLE, setAside } from "../../state/saved-code.js";
import { StopButton } from "../controls.js";
import { createEditor, markFailedLine, replaceCode } from "./editor.js";

const REASONS: Record<Aside["reason"], string> = {
  restored: "The example replaced your code",
  tab: "Code from another tab",
  swapped: "Your earlier code",
};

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
  const replace = (text: string, reason: Aside["reason"]) => {
    const before = code.value;
    if (editor.current) replaceCode(editor.current, text);
    setAside(before, reason);
  };
  return (
    <>
      <div ref={holder} class="editor" />
      <div class="row">
        <button type="button" class="primary" aria-disabled={isRunning} onClick={() => runCode()}>
          Run
        </button>
        <StopButton isBusy={isRunning} onStop={stopCode} />
        {code.value !== EXAMPLE && (
          <button type="button" class="quiet" onClick={() => replace(EXAMPLE, "restored")}>
            Restore the example
          </button>
        )}
      </div>
      {asides.value
        .filter(({ text }) => text !== code.value)
        .map((aside) => (
          <div class="aside-code" key={aside.key}>
            <span class="hint" title={aside.text}>
              {REASONS[aside.reason]}: <code>{aside.text.trim().slice(0, 80)}</code>
            </span>
            <button type="button" onClick={() => replace(aside.text, "swapped")}>
              {aside.reason === "restored" ? "Undo" : "Open"}
            </button>
            <button type="button" class="quiet" onClick={() => discard(aside)}>
              Discard
            </button>
          </div>
        ))}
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
