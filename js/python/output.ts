// Where Python's stdout and stderr go.
import type { PyodideAPI } from "pyodide";

export const STREAMS = ["stdout", "stderr"] as const;
export type Stream = (typeof STREAMS)[number];
export type Listener = (text: string) => void;

/** Gives `listener` each line, and whatever is flushed. Without one, Pyodide's own default. */
export function redirect(pyodide: PyodideAPI, stream: Stream, listener?: Listener): void {
  const decoder = new TextDecoder("utf-8", { ignoreBOM: true });
  const write = (bytes: Uint8Array) => {
    const text = decoder.decode(bytes, { stream: true });
    try {
      if (text) listener?.(text);
    } catch (error) {
      // The listener's fault is no fault of the Python that printed.
      queueMicrotask(() => {
        throw error;
      });
    }
    return bytes.length;
  };
  pyodide[stream === "stdout" ? "setStdout" : "setStderr"](listener && { write });
}

/** Pyodide's own would hold back a flushed text until its line ends. */
export function toConsole(stream: Stream): Listener {
  return (text) => {
    for (const line of text.replace(/\n$/, "").split("\n")) {
      console[stream === "stdout" ? "log" : "warn"](line);
    }
  };
}
