/** An exception raised in Python. It is text alone, and keeps no Python object alive. */
export class PythonError extends Error {
  /** Always "PythonError"; `type` tells which. */
  override name = "PythonError";
  /** The exception's class, such as "ValueError" or "FormatError". */
  readonly type: string;
  /** As Python would print it. */
  readonly traceback: string;

  /** From the exception's class name, its message and its printed traceback. */
  constructor(type: string, message: string, traceback: string) {
    super(message);
    this.type = type;
    this.traceback = traceback;
    this.stack = `${this.stack}\n${traceback}`;
  }
}

/** A tensor, object or runtime was used after it had been let go. */
export class DisposedError extends Error {
  /** Always "DisposedError". */
  override name = "DisposedError";
}

/** Pyodide failed fatally. Nothing in that runtime works again; the next `load()` starts afresh. */
export class RuntimeCrashedError extends Error {
  /** Always "RuntimeCrashedError". */
  override name = "RuntimeCrashedError";
}
