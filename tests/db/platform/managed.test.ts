import { randomBytes } from "node:crypto";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import postgres from "postgres";
import { expect, inject, test } from "vitest";
import { driverUrl } from "@/lib/server/platform/database-url";
import { scratchFolder } from "../../support/install";
import { runCli } from "../../support/processes";

async function runAll(url, statements) {
  const sql = postgres(url, { max: 1, onnotice: () => {} });
  try {
    for (const statement of statements) await sql.unsafe(statement);
  } finally {
    await sql.end();
  }
}

test("the manual's statements work for an admin who is no superuser, and so does the URL that a host prints", async () => {
  const { owner } = inject("clusterUrls");
  const name = `managed_${randomBytes(4).toString("hex")}`;
  const urlOf = (role, database) => owner.replace("deedbook_owner", `${name}_${role}`).replace(/postgres$/, database);
  await runAll(owner, [`create role ${name}_admin login createrole createdb`]);
  const [, manual] = /### Your own PostgreSQL.*?```sql\n(.*?)```/s.exec(readFileSync("docs/operations.md", "utf8"));
  await runAll(urlOf("admin", "postgres"), manual.replaceAll("deedbook", name).trim().split("\n"));

  const env = {
    DEEDBOOK_HOME: scratchFolder(),
    DEEDBOOK_BACKUP_KEY: "a long passphrase for this test",
    DATABASE_URL: urlOf("app", `${name}?pgbouncer=true&schema=public&connection_limit=1`),
    DATABASE_OWNER_URL: urlOf("owner", `${name}?schema=public`),
  };
  const backup = join(scratchFolder(), "deedbook.age");
  for (const command of [
    ["key", "create", "--can", "gate"],
    ["backup", "--out", backup],
    ["restore", backup, "--replace"],
  ]) {
    expect(await runCli(command, env)).toMatchObject({ code: 0 });
  }
});

test.each([
  ["?pgbouncer=true&sslmode=require", "?sslmode=require&prepare=false"],
  ["?schema=public", ""],
  ["?sslaccept=strict", "?sslmode=verify-full"],
  ["?options=-c%20jit%3Doff", "?options=-c%20jit%3Doff"],
])("%s is given to the driver as '%s'", (given, passed) => {
  const base = "postgres://app:p%3Fw@one:5432,two:5432/deedbook";
  expect(driverUrl(base + given, "DATABASE_URL")).toBe(base + passed);
});

test("another schema than public is refused, not ignored", () => {
  expect(() => driverUrl("postgres://host/shop?schema=audit", "DATABASE_URL")).toThrow(/DATABASE_URL.*"audit"/);
});
