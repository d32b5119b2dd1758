import { existsSync, mkdirSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import type { Sql } from "@/db/client";
import { rangesOf, seqsOf } from "@/lib/log/ranges";
import type { Workspace } from "@/lib/server/platform/caller";
import { config } from "@/lib/server/platform/config";
import { replaceFile, syncFolder } from "@/lib/server/platform/files";
import type { ErasureRecord, Order } from "./record";

// One file an erasure, outside the database, so that restoring an older backup cannot undo it. Nothing in it is readable.

interface Entry extends Omit<Order, "mentions"> {
  /** With the start of each one's hash, since after a restore the same seq can be another event. */
  mentions: [seq: number, leafPrefix: number][];
}

const journalRoot = (): string => join(config().home, "erasures");
const folderOf = (workspace: Workspace): string => join(journalRoot(), workspace.logId);

/** The folder is made before any erasure, so that an empty journal can be told from a lost one. */
export function openJournal(workspace: Workspace): void {
  if (!mkdirSync(folderOf(workspace), { recursive: true, mode: 0o700 })) return;
  syncFolder(journalRoot());
  syncFolder(config().home);
}

export const hasJournal = (workspace: Workspace): boolean => existsSync(folderOf(workspace));

export function journaledIds(workspace: Workspace): string[] {
  const names = hasJournal(workspace) ? readdirSync(folderOf(workspace)) : [];
  return names.flatMap((name) => /^(\w+)\.json$/.exec(name)?.[1] ?? []);
}

async function prefixesOf(db: Sql, workspace: Workspace, seqs: number[]): Promise<Entry["mentions"]> {
  const rows = await db<{ seq: number; leafPrefix: number }[]>`
    select seq, leaf_prefix from events where workspace_id = ${workspace.id} and seq = any(${seqs}::bigint[])`;
  return rows.map(({ seq, leafPrefix }) => [seq, leafPrefix]);
}

export async function writeJournal(db: Sql, workspace: Workspace, record: ErasureRecord): Promise<void> {
  const { removed: _r, replayed: _p, exports: _e, backups: _b, destinations: _d, ...order } = record;
  const entry: Entry = { ...order, mentions: await prefixesOf(db, workspace, seqsOf(order.mentions)) };
  openJournal(workspace);
  replaceFile(join(folderOf(workspace), `${order.erasure_id}.json`), JSON.stringify(entry));
}

/** The order as it applies to the log that is in the database now. */
export async function readJournal(db: Sql, workspace: Workspace, id: string): Promise<Order> {
  const entry = JSON.parse(readFileSync(join(folderOf(workspace), `${id}.json`), "utf8")) as Entry;
  const wanted = new Map(entry.mentions);
  const stored = await prefixesOf(db, workspace, [...wanted.keys()]);
  return { ...entry, mentions: rangesOf(stored.flatMap(([seq, prefix]) => (wanted.get(seq) === prefix ? seq : []))) };
}
