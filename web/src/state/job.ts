import { signal } from "@preact/signals";
import { messageOf } from "./activity.js";

export interface Answer<T> {
  value?: T;
  error?: string;
  /** What it answers, which may be an earlier question while `busy`. */
  question?: string;
  busy: boolean;
}

export type Work<T> = (stop: AbortSignal) => Promise<T>;

/** Does one piece of work at a time. Of those that come meanwhile, only the last is done. */
export class Job<T> {
  readonly latest = signal<Answer<T>>({ busy: false });
  #next: { work: Work<T>; question: string } | undefined;
  #running: AbortController | undefined;

  /** Nothing, once the question has changed: an old answer must not pass for the new one. */
  answerTo(question: string): Answer<T> {
    const answer = this.latest.value;
    return answer.question === question ? answer : { busy: answer.busy };
  }

  async submit(question: string, work: Work<T>): Promise<void> {
    this.#next = { work, question };
    if (this.#running) return;
    this.latest.value = { ...this.latest.peek(), error: undefined, busy: true };
    while (this.#next) {
      const { work, question } = this.#next;
      this.#next = undefined;
      this.#running = new AbortController();
      const result = await work(this.#running.signal).then(
        (value) => ({ value }),
        (error) => ({ error: messageOf(error) }),
      );
      this.latest.value = { ...result, question, busy: !!this.#next };
    }
    this.#running = undefined;
  }

  stop(): void {
    this.#next = undefined;
    this.#running?.abort(new Error("Stopped."));
  }

  forget(): void {
    this.latest.value = { busy: this.latest.peek().busy };
  }
}
