import { createHash } from "node:crypto";
import { existsSync, mkdirSync } from "node:fs";
import { join } from "node:path";
import postgres from "postgres";
import { closeDatabase, connectDatabase, sql } from "@/db/client";
import { Cluster, type DatabaseUrls } from "@/db/cluster";
import { isMigrated, migrate } from "@/db/migrate";
import { install } from "@/db/schema/install";
import { installStore } from "@/db/store";
import { watchDatabase } from "@/db/watchdog";
import { ensureDefaultWorkspace } from "@/lib/server/core/workspaces";
import { checkpointAll } from "@/lib/server/features/proof/checkpoints";
import { loadConfig } from "@/lib/server/platform/config";
import { keyringPath, loadKeyring, readKeyring } from "@/lib/server/platform/keyring";
import { logger } from "@/lib/server/platform/logger";
import { SetupError } from "@/lib/setup-error";
import { shared } from "@/lib/shared";
import { finishUpgrade } from "./upgrade";

interface Open {
  cluster?: Cluster;
  urls?: DatabaseUrls;
  stopWatching?: () => Promise<void>;
  /** The keyring is the database's own, so this process may sign. */
  ready?: boolean;
}

const state = shared<Open>("install", () => ({}));

/** Present from just before a restore commits until its erasures are replayed and the gate is closed. */
export const restoreMarker = (home: string): string => join(home, "restore-unfinished");

/** Connects to the database, starting the private cluster if need be. Returns the name of the app's role. */
export async function openDatabase(): Promise<string> {
  const { home, databaseUrl, ownerUrl } = loadConfig();
  mkdirSync(home, { recursive: true, mode: 0o700 });
  if (databaseUrl) {
    state.urls = { app: databaseUrl, owner: ownerUrl ?? databaseUrl };
  } else {
    state.cluster = await Cluster.join(join(home, "postgres"), (err) => logger.error({ err }, "database lost"));
    state.urls = state.cluster.urls();
  }
  connectDatabase(state.urls.app);
  state.stopWatching = watchDatabase(state.urls.app, () => logger.warn("database silent; reconnecting"));
  const [session] = await sql()<[{ role: string; encoding: string }]>`
    select current_user as role, current_setting('server_encoding') as encoding
  `.catch((error: Error & { code?: string }) => {
    throw new SetupError(`The database did not let Deedbook in (${error.message || error.code}). Check DATABASE_URL.`);
  });
  if (session.encoding !== "UTF8") {
    throw new SetupError(`The database's encoding is ${session.encoding}. Create it with ENCODING 'UTF8'.`);
  }
  return session.role;
}

/** Runs `work` as the tables' owner, on a connection of its own. Rows keep their columns' names. */
export async function asOwner<T>(work: (owner: postgres.Sql) => Promise<T>): Promise<T> {
  if (!state.urls) throw new Error("The database is not connected.");
  const owner = postgres(state.urls.owner, { max: 1, prepare: false, onnotice: () => {} });
  try {
    return await work(owner);
  } finally {
    await owner.end({ timeout: 5 });
  }
}

/** False for a file that is there but is not JSON. The parser's own error would quote the keys. */
export function keyringIsWhole(home: string): boolean {
  try {
    readKeyring(home);
    return true;
  } catch (error) {
    if (error instanceof SyntaxError) return false;
    throw error;
  }
}

/** With another keyring no id could be found and no evidence opened, and new events would not match the old. */
async function openKeyring(home: string): Promise<void> {
  const recorded = async () => (await installStore().select().from(install))[0]?.keyringFingerprint;
  const fix = `Copy keyring.json to ${keyringPath(home)} from a node that uses this database, or restore a backup.`;
  if (!keyringIsWhole(home)) throw new SetupError(`The keyring is damaged. ${fix}`);
  const expected = await recorded();
  if (expected && !existsSync(keyringPath(home))) throw new SetupError(`This database's keyring is missing. ${fix}`);
  const actual = createHash("sha256")
    .update(`fingerprint ${loadKeyring(home).digest}`)
    .digest("hex");
  if (!expected) await installStore().insert(install).values({ keyringFingerprint: actual }).onConflictDoNothing();
  if (actual !== (expected ?? (await recorded()))) {
    throw new SetupError(`This database was written with another keyring. ${fix}`);
  }
}

/** Makes this process ready for any query or command: settings, database, migrations, keyring, default workspace. */
export async function openInstall(): Promise<void> {
  const { home } = loadConfig();
  if (existsSync(restoreMarker(home))) throw new SetupError("A restore did not finish. Run `deedbook restore` again.");
  const appRole = await openDatabase();
  if (!(await isMigrated(sql()))) await asOwner((owner) => migrate(owner, appRole));
  await openKeyring(home);
  await finishUpgrade();
  await ensureDefaultWorkspace();
  state.ready = true;
}

/** Signs what this process appended, then lets go of the database. */
export async function closeInstall(): Promise<void> {
  if (state.ready) await checkpointAll();
  const { cluster, stopWatching } = state;
  Object.assign(state, { ready: false, cluster: undefined, urls: undefined, stopWatching: undefined });
  await stopWatching?.();
  await closeDatabase();
  await cluster?.leave();
}
