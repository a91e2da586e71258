// What a page and its worker offer each other, through Comlink.
import { transfer } from "comlink";
import type { Bundle, Manifest, RuntimeFile } from "../assets/locate.js";
import type { PartName } from "../assets/parts.js";
import type { Packet } from "../wire/packet.js";

export interface WorkerSide {
  /** Resolves to whether the start came from a snapshot. */
  start(files: Manifest<RuntimeFile>, cache: boolean, firstHandle: number): Promise<boolean>;
  /** Takes a lock that only the worker's death gives back. */
  holdLock(name: string): Promise<void>;
  install(bundle: Bundle): Promise<void>;
  call(request: Packet): Promise<Packet>;
  release(handle: number): void;
  heapBytes(): number;
  makeSnapshot(files: Manifest<RuntimeFile>): Promise<void>;
}

export interface PageSide {
  part(name: PartName): Promise<unknown>;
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
