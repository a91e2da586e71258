// A dropped folder stands for the files in it.

const MAX_FILES = 100;

/** Named by their paths, since folders of results hold namesakes. Hidden files are left out. */
export async function filesIn(folder: FileSystemDirectoryEntry): Promise<File[]> {
  const files: File[] = [];
  for await (const entry of walk(folder)) {
    if (files.length === MAX_FILES) {
      throw new Error(`the folder has more than ${MAX_FILES} files; drop those that you need`);
    }
    const file = await new Promise<File>((resolve, reject) => entry.file(resolve, reject));
    files.push(new File([file], entry.fullPath.slice(1), { type: file.type }));
  }
  if (!files.length) throw new Error("the folder is empty");
  return files.sort((a, b) => a.name.localeCompare(b.name, "en", { numeric: true }));
}

async function* walk(folder: FileSystemDirectoryEntry): AsyncGenerator<FileSystemFileEntry> {
  const reader = folder.createReader();
  const more = () =>
    new Promise<FileSystemEntry[]>((resolve, reject) => reader.readEntries(resolve, reject));
  for (let entries = await more(); entries.length; entries = await more()) {
    for (const entry of entries.filter(({ name }) => !name.startsWith("."))) {
      if (entry.isFile) yield entry as FileSystemFileEntry;
      else yield* walk(entry as FileSystemDirectoryEntry);
    }
  }
}
