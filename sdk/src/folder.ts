import { mkdir, open, readdir, readFile, rename, rm } from "node:fs/promises";
import { join } from "node:path";
import { randomId } from "./ids";

const ifMissing =
  <Value>(value: Value) =>
  (error: NodeJS.ErrnoException): Value => {
    if (error.code === "ENOENT" || error.code === "ENOTDIR") return value;
    throw error;
  };

/** JSON files that only their owner can read, each written whole or not at all. Several processes may share them. */
export class Folder {
  constructor(readonly path: string) {}

  async write(name: string, value: unknown): Promise<void> {
    await mkdir(this.path, { recursive: true, mode: 0o700 });
    const draft = join(this.path, randomId(".draft"));
    const file = await open(draft, "wx", 0o600);
    try {
      await file.writeFile(JSON.stringify(value));
      await file.sync();
    } finally {
      await file.close();
    }
    await rename(draft, join(this.path, name));
  }

  read<Value>(name: string): Promise<Value | undefined> {
    return readFile(join(this.path, name), "utf8").then(JSON.parse, ifMissing(undefined));
  }

  async names(prefix: string): Promise<string[]> {
    const names = await readdir(this.path).catch(ifMissing<string[]>([]));
    return names.filter((name) => name.startsWith(prefix)).sort();
  }

  remove(name: string): Promise<void> {
    return rm(join(this.path, name), { force: true });
  }
}
