import { spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import { readdirSync, renameSync, rmSync, statSync } from "node:fs";
import { dirname, join } from "node:path";
import { HOUR_MS } from "@/lib/domain/durations";
import { syncFolder } from "./files";

const ENDING = ".deedbook.part";

/** What a machine that lost power left behind. A draft that is still being written changes all the time. */
function removeAbandoned(folder: string): void {
  for (const name of readdirSync(folder)) {
    const path = join(folder, name);
    const changed = name.endsWith(ENDING) ? statSync(path, { throwIfNoEntry: false })?.mtimeMs : undefined;
    if (changed !== undefined && Date.now() - changed > 6 * HOUR_MS) rmSync(path, { force: true });
  }
}

/** A killed process runs no handler, but its pipes close. So a shell waits on one, and then removes the file. */
function removeOnExit(path: string): () => void {
  const sweeper = spawn("/bin/sh", ["-c", 'read -r _; rm -f -- "$0"', path], {
    detached: true,
    stdio: ["pipe", "ignore", "ignore"],
  });
  sweeper.on("error", () => {}).unref();
  return () => sweeper.stdin.destroy();
}

/** Writes a large file under another name, and renames it once it is whole. However the process ends, no half stays. */
export async function writeWhole<T>(file: string, write: (draft: string) => Promise<T>): Promise<T> {
  const draft = `${file}.${randomUUID().slice(0, 8)}${ENDING}`;
  removeAbandoned(dirname(file));
  const release = removeOnExit(draft);
  try {
    const result = await write(draft);
    renameSync(draft, file);
    syncFolder(dirname(file));
    return result;
  } finally {
    rmSync(draft, { force: true });
    release();
  }
}
