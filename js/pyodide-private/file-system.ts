import type { PyodideAPI } from "pyodide";
import type { FileNode, FileSystem } from "./types.js";

const EIO = 29;
const FILE_MODE = 0o100666;
const READ = Symbol("read");

type LazyNode = FileNode & { [READ]?: () => Uint8Array };

// Shared by all files, since an accessor of its own would make each much dearer to create.
const LAZY_CONTENTS = {
  configurable: true,
  get(this: LazyNode) {
    this.contents = (this[READ] as () => Uint8Array)();
    return this.contents;
  },
  set(this: LazyNode, value: Uint8Array) {
    this[READ] = undefined;
    Object.defineProperty(this, "contents", { value, writable: true });
  },
};

/** Gives a much quicker `writeFile`. A file keeps what `read` gives on its first use. */
export function createFiles(fs: PyodideAPI["FS"]) {
  const files = fs as unknown as FileSystem;
  const folders = new Map<string, FileNode>();
  const folderAt = (path: string): FileNode => {
    if (!path) return files.root;
    let folder = folders.get(path);
    if (!folder) {
      const slash = path.lastIndexOf("/");
      const name = path.slice(slash + 1);
      const parent = folderAt(path.slice(0, slash));
      folder = childOf(parent, name) ?? files.mkdir(path);
      folders.set(path, folder);
    }
    return folder;
  };
  return (path: string, size: number, read: () => Uint8Array): void => {
    const slash = path.lastIndexOf("/");
    const [folder, name] = [folderAt(path.slice(0, slash)), path.slice(slash + 1)];
    // An earlier runtime on the same Pyodide may have put it there.
    const node: LazyNode =
      childOf(folder, name) ?? folder.node_ops.mknod(folder, name, FILE_MODE, 0);
    node.usedBytes = size;
    node[READ] = read;
    Object.defineProperty(node, "contents", LAZY_CONTENTS);
  };
}

function childOf(folder: FileNode, name: string): FileNode | undefined {
  const children = folder.contents as Record<string, FileNode>;
  return Object.hasOwn(children, name) ? children[name] : undefined;
}

/** The one kind of error that a read may throw without crashing Python. */
export function ioError(fs: PyodideAPI["FS"]): unknown {
  return new (fs as unknown as FileSystem).ErrnoError(EIO);
}

/** For the build, which learns from a real start what it needs. */
export function hasBeenRead(fs: PyodideAPI["FS"], path: string): boolean {
  return !((fs as unknown as FileSystem).lookupPath(path).node as LazyNode)[READ];
}
