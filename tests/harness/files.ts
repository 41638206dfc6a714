// Collects the files of a drop or a file picker.

/** Only Chromium has this method. `webkitGetAsEntry` cannot list a directory from a `file:` page. */
type DroppedItem = DataTransferItem & { getAsFileSystemHandle?(): Promise<FileSystemHandle | null> };

function hasSessionExtension({ name }: { name: string }): boolean {
  return name.endsWith(".jsonl");
}

async function listSessionFiles(directory: FileSystemDirectoryHandle): Promise<File[]> {
  const files: File[] = [];
  for await (const handle of directory.values()) {
    if (handle instanceof FileSystemDirectoryHandle) files.push(...(await listSessionFiles(handle)));
    else if (hasSessionExtension(handle)) files.push(await handle.getFile());
  }
  return files;
}

async function listItemFiles(item: DroppedItem): Promise<File[]> {
  const file = item.getAsFile();
  const handle = item.webkitGetAsEntry()?.isDirectory && (await item.getAsFileSystemHandle?.());
  if (handle) return listSessionFiles(handle as FileSystemDirectoryHandle);
  return file ? [file] : [];
}

/** Returns each dropped file, and the session files in each dropped directory. Call it during the `drop` event. */
export async function listDroppedFiles({ items }: DataTransfer): Promise<File[]> {
  return (await Promise.all([...items].map(listItemFiles))).flat();
}

export function listPickedFiles({ files, webkitdirectory: isDirectoryPicker }: HTMLInputElement): File[] {
  return [...(files ?? [])].filter((file) => !isDirectoryPicker || hasSessionExtension(file));
}
