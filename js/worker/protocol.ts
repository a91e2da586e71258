// What a page and its worker offer each other, through Comlink.
import { transfer } from "comlink";
import type { Bundle, Manifest, RuntimeFile } from "../assets/locate.js";
import type { Pack } from "../assets/packs.js";
import type { PartName } from "../assets/parts.js";
import type { BootOptions } from "../python/boot.js";
import type { Stream } from "../python/output.js";
import type { Packet } from "../wire/packet.js";
import type { FlagSource } from "./flags.js";

type Soon<T> = T | Promise<T>;

/** An interpreter, here or in a worker, as the options `files` and `packages` need it. */
export interface SetupTarget {
  call(request: Packet): Soon<Packet>;
  install(bundle: Bundle): Promise<void>;
  addFiles(files: Partial<Manifest<RuntimeFile>>): Soon<void>;
  hasPackages(): Soon<boolean>;
  captureImage(): Soon<Uint8Array>;
  restoreImage(image: Uint8Array): Promise<void>;
}

export interface WorkerOptions extends BootOptions {
  firstHandle: number;
  /** Whether the page listens to each stream. */
  heard: Record<Stream, boolean>;
}

/** What comes with a call that has a signal. */
export interface Abortable {
  /** It can be read until the call is aborted. */
  flag: FlagSource | undefined;
  sentAt: number;
  isAborted: boolean;
}

export type LoanNews =
  { id: number; before: Uint8Array; after: Uint8Array } | { id: number; isKept: boolean };

/** What has become of the page's buffers. It travels with a reply, and so costs no message. */
export interface News {
  loans: LoanNews[];
  spares: Uint8Array[];
}

export interface WorkerSide {
  /** Resolves to whether the start came from a snapshot. */
  start(files: Manifest<RuntimeFile>, options: WorkerOptions): Promise<boolean>;
  /** Takes a pack that has reached the page. */
  hold(name: Pack | Bundle, bytes: Uint8Array): void;
  /** Takes a lock that only the worker's death gives back. */
  holdLock(name: string): Promise<void>;
  install(bundle: Bundle): Promise<void>;
  addFiles(files: Partial<Manifest<RuntimeFile>>): void;
  call(request: Packet, id?: number, abortable?: Abortable): Promise<Packet & { news?: News }>;
  abort(id: number): void;
  canRead(flag: FlagSource): boolean;
  release(handle: number): News | undefined;
  settleLoan(loan: number): void;
  heapBytes(): number;
  hasPackages(): boolean;
  captureImage(): Uint8Array;
  restoreImage(image: Uint8Array): Promise<void>;
  compileImage(files: Manifest<RuntimeFile>, image: Uint8Array): Promise<Uint8Array>;
  makeSnapshot(files: Manifest<RuntimeFile>): Promise<void>;
}

export interface PageSide {
  part(name: PartName): Promise<unknown>;
  /** Has the page fetch a part too, for the next restart. */
  keep(name: PartName): void;
  print(stream: Stream, text: string): void;
  invoke(callback: number, request: Packet): Promise<Packet>;
  forget(callback: number): void;
  /** A call has come to an `await`, so the worker is free for another. */
  awaits(id: number): void;
  crashed(message: string): void;
}

/** A packet that no longer depends on the caller's memory. */
export function copied({ text, buffers }: Packet): Packet {
  return { text, buffers: buffers.map((bytes) => new Uint8Array(bytes)) };
}

/** Marks a packet's buffers to be moved, not copied. */
export function moved<Message extends Packet & { news?: News }>(packet: Message): Message {
  return transfer(packet, memoryOf([...packet.buffers, ...buffersIn(packet.news)]));
}

export function movedNews(news: News | undefined): News | undefined {
  return news && transfer(news, memoryOf(buffersIn(news)));
}

function buffersIn(news: News | undefined): Uint8Array[] {
  if (!news) return [];
  const changes = news.loans.flatMap((each) => ("after" in each ? [each.before, each.after] : []));
  return [...changes, ...news.spares];
}

const memoryOf = (buffers: Uint8Array[]) => buffers.map((bytes) => bytes.buffer as ArrayBuffer);

export const movedBytes = (bytes: Uint8Array) => transfer(bytes, [bytes.buffer as ArrayBuffer]);
