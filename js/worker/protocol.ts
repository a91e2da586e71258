// What a page and its worker offer each other, through Comlink.
import { transfer } from "comlink";
import type { Bundle, Manifest, RuntimeFile } from "../assets/locate.js";
import type { Pack } from "../assets/packs.js";
import type { PartName } from "../assets/parts.js";
import type { BootOptions } from "../python/boot.js";
import type { Stream } from "../python/output.js";
import type { Packet } from "../wire/packet.js";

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

export interface WorkerSide {
  /** Resolves to whether the start came from a snapshot. */
  start(files: Manifest<RuntimeFile>, options: WorkerOptions): Promise<boolean>;
  /** Takes a pack that has reached the page. */
  hold(name: Pack | Bundle, bytes: Uint8Array): void;
  /** Takes a lock that only the worker's death gives back. */
  holdLock(name: string): Promise<void>;
  install(bundle: Bundle): Promise<void>;
  addFiles(files: Partial<Manifest<RuntimeFile>>): void;
  call(request: Packet): Promise<Packet>;
  release(handle: number): void;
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
  crashed(message: string): void;
}

/** A packet that no longer depends on the caller's memory. */
export function copied({ text, buffers }: Packet): Packet {
  return { text, buffers: buffers.map((bytes) => new Uint8Array(bytes)) };
}

/** Marks a packet's buffers to be moved, not copied. */
export function moved(packet: Packet): Packet {
  return transfer(
    packet,
    packet.buffers.map((bytes) => bytes.buffer as ArrayBuffer),
  );
}

export const movedBytes = (bytes: Uint8Array) => transfer(bytes, [bytes.buffer as ArrayBuffer]);
