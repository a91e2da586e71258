/** An exception raised in Python. It is text alone, and keeps no Python object alive. */
export class PythonError extends Error {
  override name = "PythonError";
  /** The exception's class, such as "ValueError" or "FormatError". */
  readonly type: string;
  readonly traceback: string;

  constructor(type: string, message: string, traceback: string) {
    super(message);
    this.type = type;
    this.traceback = traceback;
    this.stack = `${this.stack}\n${traceback}`;
  }
}

/** A tensor, object or runtime was used after it had been let go. */
export class DisposedError extends Error {
  override name = "DisposedError";
}

/** Pyodide failed fatally. Nothing in that runtime works again; the next `load()` starts afresh. */
export class RuntimeCrashedError extends Error {
  override name = "RuntimeCrashedError";
}
