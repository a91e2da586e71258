import { describe } from "../describe.js";

/** The codes of upstream's static binding. It declares none for the last three. */
export const Code = {
  BAD_PATH: 1000000,
  BAD_CONTEXT: 1000001,
  BUILD_FROM_PATH: 1000002,
  BAD_SOURCE_KIND: 1000003,
  EMPTY_BUFFER: 1000004,
  BUILD_FROM_BUFFER: 1000005,
  BUILD_FROM_FD: 1000007,
  TRAIN_FROM_PATH: 1000009,
  TRAIN_FROM_BUFFER: 1000011,
  TRAIN_FROM_FD: 1000012,
  WRONG_SIZE: 1000013,
  // OpenHarmony's codes for every API.
  BAD_ARGUMENT: 401,
  NOT_SUPPORTED: 801,
  // MindSpore Lite's general status.
  INFERENCE_FAILED: -1,
} as const;

/** An error as OpenHarmony's APIs throw it. */
export class BusinessError extends Error {
  override name = "BusinessError";
  readonly code: number;

  constructor(code: number, message: string, options?: ErrorOptions) {
    super(message, options);
    this.code = code;
  }
}

/** `cause` under a code, unless it has been given one already or is why `signal` aborted. */
export function coded(
  code: number,
  subject: string,
  cause: unknown,
  signal?: AbortSignal,
): unknown {
  if (cause instanceof BusinessError || (signal?.aborted && cause === signal.reason)) return cause;
  const reason = (cause as Error | undefined)?.message ?? String(cause);
  return new BusinessError(code, `${subject}: ${reason}`, { cause });
}

/**
 * Runs `start`, which checks its arguments at once, in upstream's promise or callback form.
 *
 * A callback has no argument for a fault. So with one, bad arguments throw, and a later fault
 * rejects the promise that is returned all the same: unhandled, unless the caller takes it.
 */
export function answer<Result>(callback: unknown, start: () => Promise<Result>): Promise<unknown> {
  if (typeof callback === "function") return start().then((result) => void callback(result));
  return new Promise((resolve) => {
    if (callback !== undefined) {
      throw new BusinessError(Code.BAD_ARGUMENT, `expected a callback, got ${describe(callback)}`);
    }
    resolve(start());
  });
}
