// A program that downloads files for the build. The resolver cannot await, but can wait for this.
// And only a new Node can be told of the user's proxy and certificates.
import { createWriteStream } from "node:fs";
import { Readable } from "node:stream";
import { json } from "node:stream/consumers";
import { pipeline } from "node:stream/promises";
import type { ReadableStream } from "node:stream/web";
import { setTimeout } from "node:timers/promises";

/** Its input is a JSON list of these. */
interface Request {
  url: string;
  /** In the working directory. */
  file: string;
  headers: Record<string, string>;
}

/** Its output is a JSON list of these, in the same order. */
interface Answer {
  url: string;
  fault: string;
  isAbsent: boolean;
}

const AT_A_TIME = 8;
const TRIES = 3;

async function download({ url, file, headers }: Request, tries = TRIES): Promise<Answer> {
  let fault: string;
  try {
    const response = await fetch(url, { headers });
    const { ok, status, body } = response;
    if (ok) await pipeline(Readable.fromWeb(body as ReadableStream), createWriteStream(file));
    else await body?.cancel();
    fault = ok ? "" : `the server answered ${status}`;
    if (status < 500 && status !== 429)
      return { url: response.url, fault, isAbsent: status === 404 };
  } catch (error) {
    const { message, cause } = error as Error & { cause?: NodeJS.ErrnoException };
    fault = cause?.message || cause?.code || message;
  }
  if (tries === 1) return { url, fault, isAbsent: false };
  await setTimeout(1000 / tries);
  return download({ url, file, headers }, tries - 1);
}

const waiting = ((await json(process.stdin)) as Request[]).entries();
const answers: Answer[] = [];
const work = async () => {
  for (const [index, request] of waiting) answers[index] = await download(request);
};
await Promise.all(Array.from({ length: AT_A_TIME }, work));
process.stdout.write(JSON.stringify(answers));
