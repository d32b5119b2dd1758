import { existsSync, renameSync, rmSync } from "node:fs";
import { json } from "node:stream/consumers";
import { pipeline } from "node:stream/promises";
import { gt, ne, sql } from "drizzle-orm";
import type { Sql } from "@/db/client";
import { applyMigrations, checkMigrations, grantToApp, knownMigrations } from "@/db/migrate";
import { jobLease } from "@/db/schema/install";
import { events } from "@/db/schema/log";
import { everyWorkspace, storeOn } from "@/db/store";
import { advanceSequences, dataTables, dropEverything } from "@/db/tables";
import type { Gap } from "@/lib/domain/events/staff";
import { listWorkspaces } from "@/lib/server/core/workspaces";
import { checkpointAll } from "@/lib/server/features/proof/checkpoints";
import { operator, type Workspace } from "@/lib/server/platform/caller";
import { config } from "@/lib/server/platform/config";
import { replaceFile } from "@/lib/server/platform/files";
import { type Keyring, keyringPath, loadKeyring, readKeyring } from "@/lib/server/platform/keyring";
import { recoverAfterRestore } from "@/lib/server/runtime/backup/recover";
import { SetupError } from "@/lib/setup-error";
import { asOwner, keyringIsWhole, openDatabase, restoreMarker } from "../install";
import { finishUpgrade } from "../upgrade";
import { ArchiveReader } from "./archive";
import { BACKUP_FORMAT, type Manifest } from "./backup";
import { closeGate } from "./closed-gate";

export interface RestoreOptions {
  /** Allows a database that is in use to be overwritten. */
  replace?: boolean;
  onTable?: (table: string) => void;
}

export interface RestoreResult {
  backup_at: string;
  events: number;
  workspaces: (Gap & { name: string })[];
}

async function readManifest(archive: ArchiveReader): Promise<Manifest> {
  const manifest = (await json(archive.section())) as Manifest;
  if (manifest.format !== BACKUP_FORMAT) throw new SetupError("A newer Deedbook made this backup. Upgrade first.");
  checkMigrations(manifest.migrations, knownMigrations());
  return manifest;
}

async function refuseUnlessFree(tx: Sql, replace: boolean): Promise<void> {
  const tables = await dataTables(tx);
  if (tables.length === 0) return;
  const ours = tables.includes("events") && tables.includes("log_heads");
  if (!ours) throw new SetupError("This database holds another program's tables. Give Deedbook a database of its own.");
  const store = storeOn(tx);
  const [[served], [used]] = await Promise.all([
    store.select({ node: jobLease.node }).from(jobLease).where(gt(jobLease.expiresAt, sql`now()`)),
    store
      .select({ seq: events.seq })
      .from(everyWorkspace(events))
      .where(ne(events.eventType, "workspace.created"))
      .limit(1),
  ]);
  if (served)
    throw new SetupError(
      "A Deedbook server is using this database, or was seconds ago. Stop every node, then restore.",
    );
  if (used && !replace) {
    throw new SetupError(
      "This install already has a log, which a restore would overwrite. Back it up if you need it, then add --replace.",
    );
  }
}

/** The keyring here may be a later one of the same install, with more keys. Any other is set aside. */
function adoptKeyring(home: string, restored: Keyring): void {
  const path = keyringPath(home);
  const present = keyringIsWhole(home) ? readKeyring(home) : undefined;
  let keyring = restored;
  if (present?.digest === restored.digest) {
    const both = (list: "evidence" | "signing") => [...new Set([...restored[list], ...present[list]])];
    keyring = { ...present, evidence: both("evidence"), signing: both("signing") };
  } else if (existsSync(path)) {
    renameSync(path, `${path}.replaced-${Date.now()}`);
  }
  replaceFile(path, JSON.stringify(keyring));
  loadKeyring(home);
}

async function recover(workspace: Workspace, { at }: Manifest): Promise<Gap & { name: string }> {
  const { lostEvents, journal, replayed } = await recoverAfterRestore(workspace);
  const gap = { backup_at: at, lost_events: lostEvents, erasure_journal: journal, erasures_replayed: replayed };
  await closeGate(operator(workspace), gap);
  return { name: workspace.name, ...gap };
}

/** Opens the install itself, since its keyring may be missing. The database changes wholly or not at all. */
export async function restore(file: string, { replace, onTable }: RestoreOptions = {}): Promise<RestoreResult> {
  const archive = await ArchiveReader.open(file);
  const manifest = await readManifest(archive);
  const appRole = await openDatabase();
  const { home } = config();
  const marker = restoreMarker(home);

  await asOwner(async (owner) => {
    await owner.begin(async (tx) => {
      await refuseUnlessFree(tx, replace || existsSync(marker));
      await dropEverything(tx);
      await applyMigrations(tx, knownMigrations().slice(0, manifest.migrations.length));
      for (const table of manifest.tables) {
        onTable?.(table);
        await pipeline(archive.section(), await tx`copy ${tx(table)} from stdin`.writable());
      }
      await archive.finish();
      await advanceSequences(tx);
      await applyMigrations(tx, knownMigrations());
      await grantToApp(tx, appRole);
      replaceFile(marker, file);
    });
    await owner`analyze`;
  });

  adoptKeyring(home, manifest.keyring);
  await finishUpgrade();
  const workspaces = [];
  for (const workspace of await listWorkspaces()) workspaces.push(await recover(workspace, manifest));
  await checkpointAll();
  rmSync(marker);
  return { backup_at: manifest.at, events: manifest.events, workspaces };
}
