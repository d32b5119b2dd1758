import { statSync } from "node:fs";
import { dirname, resolve } from "node:path";
import { sql, sum } from "drizzle-orm";
import type { Sql } from "@/db/client";
import { appliedMigrations } from "@/db/migrate";
import { logHeads } from "@/db/schema/log";
import { everyWorkspace, storeOn } from "@/db/store";
import { dataTables } from "@/db/tables";
import { timeAt } from "@/lib/domain/envelope";
import { noteBackup } from "@/lib/server/platform/backup-history";
import { config } from "@/lib/server/platform/config";
import { writeWhole } from "@/lib/server/platform/drafts";
import { invalid } from "@/lib/server/platform/errors";
import { type Keyring, loadKeyring } from "@/lib/server/platform/keyring";
import { asOwner } from "../install";
import { type Section, writeArchive } from "./archive";

export const BACKUP_FORMAT = 1;

/** The first section. One more follows for each table, in PostgreSQL's COPY text format. */
export interface Manifest {
  format: number;
  at: string;
  events: number;
  /** The tables have the shape that these migrations give them. */
  migrations: string[];
  tables: string[];
  keyring: Keyring;
}

export interface BackupResult {
  file: string;
  at: string;
  events: number;
  bytes: number;
}

const isFolder = (path: string): boolean => statSync(path, { throwIfNoEntry: false })?.isDirectory() ?? false;

async function manifestOf(tx: Sql): Promise<Manifest> {
  const [row] = await storeOn(tx)
    .select({ at: sql<Date>`now()`, events: sum(logHeads.size) })
    .from(everyWorkspace(logHeads));
  return {
    format: BACKUP_FORMAT,
    at: timeAt(row?.at ?? Date.now()),
    events: Number(row?.events),
    migrations: await appliedMigrations(tx),
    tables: await dataTables(tx),
    // Read after the snapshot was taken, so that it has every key that the snapshot's data needs.
    keyring: loadKeyring(config().home),
  };
}

async function* sectionsOf(tx: Sql, manifest: Manifest, onTable: (table: string) => void): AsyncGenerator<Section> {
  yield [Buffer.from(JSON.stringify(manifest))];
  for (const table of manifest.tables) {
    onTable(table);
    yield await tx`copy ${tx(table)} to stdout`.readable();
  }
}

/** One snapshot of every workspace, taken while writes go on. An earlier file is replaced only by a whole new one. */
export async function backUp(path: string, onTable: (table: string) => void = () => {}): Promise<BackupResult> {
  const file = resolve(path);
  if (isFolder(file) || !isFolder(dirname(file))) throw invalid(`${path} must name a file in a folder that exists.`);
  const { at, events } = await writeWhole(file, (draft) =>
    asOwner((owner) =>
      owner.begin("isolation level repeatable read read only", async (tx) => {
        const manifest = await manifestOf(tx);
        await writeArchive(draft, sectionsOf(tx, manifest, onTable));
        return manifest;
      }),
    ),
  );
  await noteBackup({ at: timeAt(at), file });
  return { file, at, events, bytes: statSync(file).size };
}
