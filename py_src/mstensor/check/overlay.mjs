// Keeps the runtime's writes from the user's files. Pyodide reaches the disk through `node:fs`,
// where a path is copied into a scratch folder before its first change, and served from there.
import fs from "node:fs";
import { basename, dirname, join, resolve } from "node:path";

/** Paths under `own` are left alone, and `scratch` is one of them. */
export function overlay(own, scratch) {
  const real = { ...fs };
  const state = { copied: new Set(), written: new Set() };
  const copyOf = (path) => join(scratch, path.replace(/^(\w):/, "$1"));
  const isCopied = (path) =>
    state.copied.has(path) || (path !== dirname(path) && isCopied(dirname(path)));
  const current = (path) => (isCopied(path) ? copyOf(path) : path);
  const status = (path) => real.lstatSync(current(path), { throwIfNoEntry: false });
  const list = (path) => {
    const copies = [...state.copied].filter((each) => dirname(each) === path);
    const names = [...real.readdirSync(current(path)), ...copies.map((each) => basename(each))];
    return [...new Set(names)].filter((name) => status(join(path, name)));
  };
  const tree = (path) =>
    status(path)?.isDirectory() ? list(path).flatMap((name) => tree(join(path, name))) : [path];
  const change = (path) => {
    for (const each of tree(path)) state.written.add(each);
    real.mkdirSync(dirname(copyOf(path)), { recursive: true });
    if (isCopied(path)) return copyOf(path);
    const found = status(path);
    if (found?.isDirectory()) {
      real.mkdirSync(copyOf(path), { recursive: true });
      for (const name of list(path)) change(join(path, name));
    } else if (found?.isSymbolicLink()) real.symlinkSync(real.readlinkSync(path), copyOf(path));
    else if (found) real.copyFileSync(path, copyOf(path));
    state.copied.add(path);
    return copyOf(path);
  };
  const patch = (names, replacement) => {
    for (const name of names.split(" ").map((each) => `${each}Sync`)) {
      fs[name] = (path, ...rest) => {
        const isLeft = typeof path !== "string" || resolve(path).startsWith(own);
        return isLeft ? real[name](path, ...rest) : replacement(real[name], resolve(path), ...rest);
      };
    }
  };
  const { O_WRONLY, O_RDWR } = fs.constants;
  patch("lstat readlink", (call, path, ...rest) => call(current(path), ...rest));
  patch("readdir", (_, path) => list(path));
  patch("mkdir writeFile truncate unlink", (call, path, ...rest) => call(change(path), ...rest));
  patch("open", (call, path, flags, ...rest) =>
    call((flags & (O_WRONLY | O_RDWR) ? change : current)(path), flags, ...rest),
  );
  patch("rmdir", (call, path) => {
    if (list(path).length) throw Object.assign(new Error(path), { code: "ENOTEMPTY" });
    call(change(path));
  });
  patch("rename", (call, from, to) => {
    call(change(from), change(resolve(to)));
    change(resolve(to));
  });
  fs.symlinkSync = (target, path) => real.symlinkSync(target, change(resolve(path)));
  // Modes and times are not compared, and not worth a copy.
  for (const name of ["chmod", "fchmod", "utimes", "futimes"]) fs[`${name}Sync`] = () => {};
  return state;
}
