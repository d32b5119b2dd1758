import { randomBytes } from "node:crypto";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import postgres from "postgres";
import { afterAll, inject } from "vitest";
import { closeInstall, openInstall } from "@/lib/server/runtime/install";

export { asOwner } from "@/lib/server/runtime/install";

const folders: string[] = [];

afterAll(async () => {
  await closeInstall();
  for (const folder of folders) rmSync(folder, { recursive: true, force: true });
});

/** An empty folder that is removed after the test file. */
export function scratchFolder() {
  const folder = mkdtempSync(join(tmpdir(), "deedbook-test-"));
  folders.push(folder);
  return folder;
}

/** The settings of a new install: a home, and a database that is migrated unless `empty`. */
export async function newInstall({ empty = false } = {}) {
  const urls = inject("clusterUrls");
  const name = `test_${randomBytes(6).toString("hex")}`;
  const owner = postgres(urls.owner);
  await owner`create database ${owner(name)} template ${owner(empty ? "template0" : "deedbook")}`;
  await owner.end();
  return {
    DEEDBOOK_HOME: scratchFolder(),
    DATABASE_URL: urls.app.replace(/postgres$/, name),
    DATABASE_OWNER_URL: urls.owner.replace(/postgres$/, name),
  };
}

/** Opens a new install in this process, for the whole test file. Await it at the top of the file. */
export async function openTestInstall() {
  const env = await newInstall();
  Object.assign(process.env, env);
  await openInstall();
  return { home: env.DEEDBOOK_HOME, env };
}
