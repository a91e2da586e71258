/** The words with which a message about a tensor starts. */
export function label(name: string): string {
  return name ? `tensor ${JSON.stringify(name)}` : "unnamed tensor";
}

/** A built-in's class, such as "Float32Array". Unlike instanceof, it holds across frames. */
export function classOf(value: unknown): string {
  return Object.prototype.toString.call(value).slice(8, -1);
}

/** Whether `value` is a Blob or a File, of any frame. */
export function isBlob(value: unknown): value is Blob {
  return /^(Blob|File)$/.test(classOf(value));
}

/** What came, for an error message. */
export function describe(value: unknown): string {
  if (typeof value === "string") return JSON.stringify(value);
  if (typeof value === "bigint") return `${value}n`;
  if (typeof value === "function") return "a function";
  if (typeof value !== "object" || value === null) return String(value);
  return value.constructor?.name ?? classOf(value);
}

/** Throws unless `options` is an object whose keys are all `known`: a typo must not pass. */
export function checkKeys(options: unknown, known: readonly string[], subject: string): void {
  if (classOf(options) !== "Object") {
    throw new TypeError(`${subject}: expected an object, got ${describe(options)}`);
  }
  for (const key of Object.keys(options as object)) {
    if (!known.includes(key)) {
      throw new TypeError(`${subject}: expected keys among ${known.join(", ")}; got "${key}"`);
    }
  }
}
