import { renameSync, rmSync, statSync } from "node:fs";
import { dirname, resolve } from "node:path";
import type { Sql } from "@/db/client";
import { appliedMigrations } from "@/db/migrate";
import { dataTables } from "@/db/tables";
import { timeAt } from "@/lib/domain/envelope";
import { noteBackup } from "@/lib/server/platform/backup-history";
import { config } from "@/lib/server/platform/config";
import { invalid } from "@/lib/server/platform/errors";
import { syncFolder } from "@/lib/server/platform/files";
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
  const [{ at, events }] = await tx<[{ at: Date; events: string }]>`
    select now() as at, coalesce(sum(size), 0) as events from log_heads`;
  return {
    format: BACKUP_FORMAT,
    at: at.toISOString(),
    events: Number(events),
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
  const draft = `${file}.${process.pid}.part`;
  try {
    const { at, events } = await asOwner((owner) =>
      owner.begin("isolation level repeatable read read only", async (tx) => {
        const manifest = await manifestOf(tx);
        await writeArchive(draft, sectionsOf(tx, manifest, onTable));
        return manifest;
      }),
    );
    renameSync(draft, file);
    syncFolder(dirname(file));
    await noteBackup({ at: timeAt(at), file });
    return { file, at, events, bytes: statSync(file).size };
  } finally {
    rmSync(draft, { force: true });
  }
}
