import { existsSync, writeFileSync } from "node:fs";
import postgres from "postgres";
import { afterEach, expect, test } from "vitest";
import { sql } from "@/db/client";
import { APP_ROLE } from "@/db/cluster";
import { isMigrated, migrate } from "@/db/migrate";
import { keyringPath, loadKeyring } from "@/lib/server/platform/keyring";
import { closeInstall, openInstall } from "@/lib/server/runtime/install";
import { asOwner, newInstall, openTestInstall, scratchFolder } from "../../support/install";

afterEach(closeInstall);

test("nodes that migrate together all succeed", async () => {
  const env = await newInstall({ empty: true });
  const owners = [1, 2, 3, 4].map(() => postgres(env.DATABASE_OWNER_URL, { onnotice: () => {} }));
  const app = postgres(env.DATABASE_URL);
  expect(await isMigrated(app)).toBe(false);
  await Promise.all(owners.map((owner) => migrate(owner, APP_ROLE)));
  expect(await isMigrated(app)).toBe(true);
  await Promise.all([app, ...owners].map((pool) => pool.end()));
});

test.each([
  "update events set source = 'gate'",
  "delete from events",
  "truncate events",
  "alter table events disable trigger all",
  "drop table events",
])("the app's role may not %s", async (statement) => {
  await openTestInstall();
  await expect(sql().unsafe(statement)).rejects.toMatchObject({ code: "42501" });
});

test("one role that owns its database is enough, and still cannot change an event", async () => {
  const env = await newInstall({ empty: true });
  const owner = postgres(env.DATABASE_OWNER_URL);
  await owner`grant create on schema public to ${owner(APP_ROLE)}`.finally(() => owner.end());
  Object.assign(process.env, env, { DATABASE_OWNER_URL: "" });
  await openInstall();
  await expect(sql()`delete from events`).rejects.toMatchObject({ code: "42501" });
});

test("a role that cannot create tables is told about DATABASE_OWNER_URL", async () => {
  const env = await newInstall({ empty: true });
  const owner = postgres(env.DATABASE_OWNER_URL, { onnotice: () => {} });
  await owner`revoke create on schema public from public`.finally(() => owner.end());
  Object.assign(process.env, env, { DATABASE_OWNER_URL: "" });
  await expect(openInstall()).rejects.toThrow("DATABASE_OWNER_URL");
});

test("a node refuses to start on a missing, a wrong or a damaged keyring", async () => {
  await openTestInstall();
  await closeInstall();
  const home = scratchFolder();
  process.env.DEEDBOOK_HOME = home;
  await expect(openInstall()).rejects.toThrow("keyring is missing");
  expect(existsSync(keyringPath(home))).toBe(false);
  await closeInstall();
  loadKeyring(home);
  await expect(openInstall()).rejects.toThrow("another keyring");
  await closeInstall();
  writeFileSync(keyringPath(home), "{");
  await expect(openInstall()).rejects.toThrow("keyring is damaged");
});

test("an older Deedbook refuses a newer database", async () => {
  await openTestInstall();
  await asOwner((owner) => owner`insert into migrations values (999, 'later')`);
  await closeInstall();
  await expect(openInstall()).rejects.toThrow("Upgrade Deedbook");
});

test("a database that cannot be reached is named as the cause", async () => {
  const env = await newInstall();
  Object.assign(process.env, env, { DATABASE_URL: `${env.DATABASE_URL}_missing` });
  await expect(openInstall()).rejects.toThrow(/does not exist.*Check DATABASE_URL/);
});
