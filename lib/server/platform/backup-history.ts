import { existsSync } from "node:fs";
import { appendFile, readFile } from "node:fs/promises";
import { join } from "node:path";
import type { Time } from "@/lib/domain/envelope";
import { config } from "./config";

export interface BackupRecord {
  at: Time;
  file: string;
}

const historyFile = (): string => join(config().home, "backups.jsonl");

export const noteBackup = (record: BackupRecord): Promise<void> =>
  appendFile(historyFile(), `${JSON.stringify(record)}\n`, { mode: 0o600, flush: true });

/** The backups made on this node, oldest first. Each still holds whatever was erased after it. */
export async function listBackups(): Promise<BackupRecord[]> {
  if (!existsSync(historyFile())) return [];
  const lines = (await readFile(historyFile(), "utf8")).split("\n").filter(Boolean);
  return lines.map((line) => JSON.parse(line));
}
