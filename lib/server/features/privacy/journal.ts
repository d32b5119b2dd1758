import { existsSync, readdirSync, readFileSync, renameSync, rmSync } from "node:fs";
import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { anyOf } from "@/db/queries";
import { events } from "@/db/schema/log";
import { storeOf } from "@/db/store";
import type { ErasureOrder } from "@/lib/domain/events/staff";
import { rangesOf, seqsOf } from "@/lib/log/ranges";
import type { Workspace } from "@/lib/server/platform/caller";
import { syncFolder } from "@/lib/server/platform/files";
import { newId } from "@/lib/server/platform/keys";
import { journalFolder, openJournal } from "../proof/store";

// One file an erasure, outside the database, so that neither a crash nor an older backup can undo it. Nothing in it is readable.

interface Entry extends Omit<ErasureOrder, "mentions"> {
  /** With the start of each one's hash, since after a restore the same seq can be another event. */
  mentions: [seq: number, leafPrefix: number][];
}

export const hasJournal = (workspace: Workspace): boolean => existsSync(journalFolder(workspace));

export function journaledIds(workspace: Workspace): string[] {
  const names = hasJournal(workspace) ? readdirSync(journalFolder(workspace)) : [];
  return names.flatMap((name) => /^(\w+)\.json$/.exec(name)?.[1] ?? []);
}

async function prefixesOf(workspace: Workspace, seqs: number[]): Promise<Entry["mentions"]> {
  const rows = await storeOf(workspace)
    .select({ seq: events.seq, prefix: events.leafPrefix })
    .from(events)
    .where(anyOf(events.seq, seqs));
  return rows.map(({ seq, prefix }) => [seq, prefix]);
}

/** Writes an order under a name that means nothing yet. `enter` then takes no longer for a large one than a small. */
export async function draftJournal(
  workspace: Workspace,
  order: ErasureOrder,
): Promise<{ enter(): void; discard(): void }> {
  const entry: Entry = { ...order, mentions: await prefixesOf(workspace, seqsOf(order.mentions)) };
  const folder = journalFolder(workspace);
  const draft = join(folder, `${newId("draft")}.tmp`);
  openJournal(workspace);
  await writeFile(draft, JSON.stringify(entry), { mode: 0o600, flush: true });
  return {
    enter() {
      renameSync(draft, join(folder, `${order.erasure_id}.json`));
      syncFolder(folder);
    },
    discard: () => rmSync(draft, { force: true }),
  };
}

/** The order as it applies to the log that is in the database now. */
export async function readJournal(workspace: Workspace, id: string): Promise<ErasureOrder> {
  const entry: Entry = JSON.parse(readFileSync(join(journalFolder(workspace), `${id}.json`), "utf8"));
  const wanted = new Map(entry.mentions);
  const stored = await prefixesOf(workspace, [...wanted.keys()]);
  return { ...entry, mentions: rangesOf(stored.flatMap(([seq, prefix]) => (wanted.get(seq) === prefix ? seq : []))) };
}
