import { join } from "node:path";
import { type MigrationMeta, readMigrationFiles } from "drizzle-orm/migrator";
import type postgres from "postgres";
import { packageRoot } from "@/lib/package-root";
import { SetupError } from "@/lib/setup-error";
import type { Sql } from "./client";

const MIGRATING = 0x64656564;
const UNDEFINED_TABLE = "42P01";
const NO_PRIVILEGE = "42501";

export const knownMigrations = (): MigrationMeta[] =>
  readMigrationFiles({ migrationsFolder: join(packageRoot, "db", "migrations") });

export async function appliedMigrations(sql: Sql): Promise<string[]> {
  const rows = await sql<{ hash: string }[]>`select hash from migrations order by position`;
  return rows.map((row) => row.hash);
}

/** Throws unless `applied` is a beginning of this version's migrations. */
export function checkMigrations(applied: string[], known: MigrationMeta[]): void {
  if (applied.every((hash, position) => hash === known[position]?.hash)) return;
  throw new SetupError(
    "This data was written by a newer or a different version of Deedbook. Upgrade Deedbook, or use another DEEDBOOK_HOME or DATABASE_URL.",
  );
}

/** One query. A role that has not been granted the tables yet counts as behind, since `migrate` grants them. */
export async function isMigrated(app: Sql): Promise<boolean> {
  const applied = await appliedMigrations(app).catch((error: { code?: string }) => {
    if (error.code === UNDEFINED_TABLE || error.code === NO_PRIVILEGE) return [];
    throw error;
  });
  const known = knownMigrations();
  checkMigrations(applied, known);
  return applied.length === known.length;
}

/** Applies those of `migrations` that are missing. The lock lasts until `tx` ends, so a second node waits. */
export async function applyMigrations(tx: Sql, migrations: MigrationMeta[]): Promise<void> {
  await tx`select pg_advisory_xact_lock(${MIGRATING})`;
  await tx`create table if not exists migrations (position integer primary key, hash text not null)`;
  const applied = await appliedMigrations(tx);
  checkMigrations(applied, migrations);
  for (const [position, migration] of migrations.entries()) {
    if (position < applied.length) continue;
    await tx.unsafe(migration.sql.join("\n")).simple();
    await tx`insert into migrations values (${position}, ${migration.hash})`;
  }
}

export async function grantToApp(tx: Sql, appRole: string): Promise<void> {
  const role = tx.identifier(appRole);
  await tx`grant select, insert, update, delete on all tables in schema public to ${role}`;
  await tx`grant usage on all sequences in schema public to ${role}`;
  await tx`revoke update, delete, truncate on events from ${role}`;
}

export async function migrate(owner: postgres.Sql, appRole: string): Promise<void> {
  await owner
    .begin(async (tx) => {
      await applyMigrations(tx, knownMigrations());
      await grantToApp(tx, appRole);
    })
    .catch((error: Error & { code?: string }) => {
      if (error.code !== NO_PRIVILEGE) throw error;
      throw new SetupError(
        `The database needs migrating (${error.message}). Set DATABASE_OWNER_URL to a role that may.`,
      );
    });
}
