// Gives the maps of a file one copy of it in the heap, which the file's reads and writes keep up
// with. py_src/mstensor/bridge/stdlib/maps.py is the other side.
import type { PyodideAPI } from "pyodide";
import { heapOf } from "./instance.js";
import type {
  FileNode,
  FileStream,
  FileSystem,
  Internals,
  SetAttributes,
  StreamOps,
} from "./types.js";

// A copy has whole blocks, so that maps of neighbouring parts usually share one.
const BLOCK = 2 ** 20;
const PAGE = 4096;
const [EIO, ENOMEM] = [29, 48];

/** A part of a file, in the heap. */
interface Copy {
  start: number;
  end: number;
  address: number;
  maps: number;
  /** Our own descriptor, since the user may close theirs. It can write if a map could. */
  stream: FileStream;
  isWritable: boolean;
}

/** One map's hold on a copy. Each method gives an error number, or 0. */
export interface SharedMap {
  flush(): number;
  release(): number;
}

const mappedFiles = new WeakMap<FileNode, MappedFile>();

/** Makes the next `mmap` of the descriptor give the file's shared copy. */
export function shareNextMap(pyodide: PyodideAPI, fd: number, isWritable: boolean): SharedMap {
  const stream = (pyodide.FS as unknown as FileSystem).getStreamChecked(fd);
  const file = mappedFiles.get(stream.node) ?? new MappedFile(pyodide, stream.node);
  mappedFiles.set(stream.node, file);
  const ops = stream.stream_ops;
  let copy: Copy | undefined;
  stream.stream_ops = {
    ...ops,
    mmap(_, length, position) {
      stream.stream_ops = ops;
      copy = file.hold(stream, position, position + length, isWritable);
      return { ptr: copy.address + position - copy.start, allocated: false };
    },
  };
  return {
    flush: () => errorOf(() => copy && file.sync(copy.start, copy.end)),
    release() {
      if (!copy) stream.stream_ops = ops;
      return errorOf(() => copy && file.release(copy));
    },
  };
}

function errorOf(work: () => void): number {
  try {
    work();
    return 0;
  } catch (error) {
    return (error as { errno?: number }).errno ?? EIO;
  }
}

class MappedFile {
  readonly #pyodide: PyodideAPI;
  readonly #fs: FileSystem;
  readonly #node: FileNode;
  /** The file system's own, which know nothing of the copies. */
  readonly #ops: StreamOps;
  readonly #copies = new Set<Copy>();

  constructor(pyodide: PyodideAPI, node: FileNode) {
    this.#pyodide = pyodide;
    this.#fs = pyodide.FS as unknown as FileSystem;
    this.#node = node;
    this.#ops = node.stream_ops;
    this.#watch();
  }

  hold(stream: FileStream, from: number, to: number, isWritable: boolean): Copy {
    const copy =
      [...this.#copies].find(({ start, end }) => start <= from && to <= end) ??
      this.#copy(stream, from, to);
    if (isWritable && !copy.isWritable) {
      this.#fs.close(copy.stream);
      Object.assign(copy, { stream: this.#fs.dupStream(stream), isWritable });
    }
    copy.maps++;
    return copy;
  }

  release(copy: Copy): void {
    try {
      this.sync(copy.start, copy.end);
    } finally {
      if (--copy.maps === 0) {
        this.#copies.delete(copy);
        (this.#pyodide as unknown as Internals)._module._free(copy.address);
        this.#fs.close(copy.stream);
      }
    }
  }

  /** Brings what was written through any map to the file, and to the other copies. */
  sync(from: number, to: number): void {
    const [first] = this.#copies;
    if (!first) return;
    const parts = this.#parts(from, Math.min(to, this.#size(first.stream)));
    const written = parts.filter(({ copy }) => copy.isWritable);
    // Where copies overlap, the file tells which of them has changed a byte.
    const originals =
      written[1] && written.map(({ copy, at, bytes }) => this.#read(copy, at, bytes));
    written.forEach(({ copy, at, bytes }, index) => {
      const original = originals?.[index];
      const merged = original ? withChanges(this.#read(copy, at, bytes), original, bytes) : bytes;
      this.#ops.write(copy.stream, merged, 0, merged.length, at);
    });
    if (written[0] && parts[1]) this.#refresh(from, to);
  }

  #copy(stream: FileStream, from: number, to: number): Copy {
    const start = Math.floor(from / BLOCK) * BLOCK;
    const pages = Math.ceil(Math.max(to, this.#size(stream)) / PAGE) * PAGE;
    const end = Math.min(Math.ceil(to / BLOCK) * BLOCK, pages);
    this.sync(start, end);
    const own = this.#fs.dupStream(stream);
    const address = (this.#pyodide as unknown as Internals)._module._malloc(end - start) >>> 0;
    if (!address) {
      this.#fs.close(own);
      throw new this.#fs.ErrnoError(ENOMEM);
    }
    const copy = { start, end, address, maps: 0, stream: own, isWritable: false };
    this.#copies.add(copy);
    this.#refresh(start, end);
    return copy;
  }

  /** Brings the file's bytes to the copies. Past its end they are zero. */
  #refresh(from: number, to: number): void {
    for (const { copy, at, bytes } of this.#parts(from, to)) {
      bytes.fill(0, this.#ops.read(copy.stream, bytes, 0, bytes.length, at));
    }
  }

  #read(copy: Copy, at: number, { length }: Uint8Array): Uint8Array {
    const bytes = new Uint8Array(length);
    this.#ops.read(copy.stream, bytes, 0, length, at);
    return bytes;
  }

  /** What each copy has of a range of the file. */
  #parts(from: number, to: number) {
    return [...this.#copies].flatMap((copy) => {
      const [at, end] = [Math.max(from, copy.start), Math.min(to, copy.end)];
      const origin = copy.address - copy.start;
      const bytes = at < end && heapOf(this.#pyodide).subarray(origin + at, origin + end);
      return bytes ? [{ copy, at, bytes }] : [];
    });
  }

  #size(stream: FileStream): number {
    return (this.#ops.getattr?.(stream) ?? this.#node.node_ops.getattr(this.#node)).size;
  }

  #watch(): void {
    const [node, ops, nodeOps] = [this.#node, this.#ops, this.#node.node_ops];
    node.stream_ops = {
      ...ops,
      read: (stream, buffer, offset, length, position) => {
        this.sync(position, position + length);
        return ops.read(stream, buffer, offset, length, position);
      },
      write: (stream, buffer, offset, length, position) => {
        const count = ops.write(stream, buffer, offset, length, position);
        this.#refresh(position, position + count);
        return count;
      },
      mmap: (stream, length, position, ...rest) => {
        this.sync(position, position + length);
        return ops.mmap(stream, length, position, ...rest);
      },
    };
    const watched =
      <Target>(setattr: SetAttributes<Target>): SetAttributes<Target> =>
      (target, attributes) => {
        setattr(target, attributes);
        for (const { bytes } of this.#parts(attributes.size ?? Infinity, Infinity)) bytes.fill(0);
      };
    if (ops.setattr) node.stream_ops.setattr = watched(ops.setattr);
    node.node_ops = { ...nodeOps, setattr: watched(nodeOps.setattr) };
    for (const stream of this.#fs.streams) {
      if (stream?.node === node) stream.stream_ops = node.stream_ops;
    }
  }
}

function withChanges(target: Uint8Array, original: Uint8Array, changed: Uint8Array): Uint8Array {
  for (let index = 0; index < target.length; index++) {
    if (changed[index] !== original[index]) target[index] = changed[index] as number;
  }
  return target;
}
