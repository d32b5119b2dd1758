import { existsSync, statSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import postgres from "postgres";
import { expect, test } from "vitest";
import { Cluster } from "@/db/cluster";
import { serverPid } from "@/db/cluster/server";
import { scratchFolder } from "../../support/install";
import { runCli, until } from "../../support/processes";

async function ask(cluster: Cluster, query: string) {
  const sql = postgres(cluster.urls().owner);
  return await sql.unsafe(query).finally(() => sql.end());
}

test("commands that start together on a new home share one cluster, and the last one stops it", async () => {
  const env = { DEEDBOOK_HOME: join(scratchFolder(), "a home"), DATABASE_URL: "" };
  const results = await Promise.all([1, 2, 3].map(() => runCli(["gate", "status", "--json"], env)));
  for (const result of results) expect(result).toMatchObject({ code: 0, json: { open: true } });
  expect(existsSync(join(env.DEEDBOOK_HOME, "postgres/data/PG_VERSION"))).toBe(true);
  expect(existsSync(join(env.DEEDBOOK_HOME, "postgres/data/postmaster.pid"))).toBe(false);
  expect(statSync(env.DEEDBOOK_HOME).mode & 0o777).toBe(0o700);
});

test("the cluster is private and durable, is started again after a crash, and outlives all but its last user", async () => {
  const path = join(scratchFolder(), "too-long-for-a-socket-".repeat(5));
  const troubles = [];
  const first = await Cluster.join(path, (error) => troubles.push(error));
  const second = await Cluster.join(path, () => {});
  try {
    const names = "'fsync', 'synchronous_commit', 'full_page_writes', 'listen_addresses', 'server_encoding'";
    const settings = await ask(first, `select setting from pg_settings where name in (${names}) order by name`);
    expect(settings.map(({ setting }) => setting)).toEqual(["on", "on", "", "UTF8", "on"]);
    expect(statSync(first.folder.socketFolder).mode & 0o777).toBe(0o700);

    await ask(first, "create table kept as select 42 as answer");
    const crashed = serverPid(first.folder);
    process.kill(crashed, "SIGKILL");
    await until("the cluster to come back", async () => serverPid(first.folder) !== crashed && ask(first, "select 1"));
    expect(troubles).toHaveLength(1);
    await until(
      "both to rejoin",
      async () => (await ask(first, "select from pg_locks where locktype = 'advisory'")).length === 2,
    );
  } finally {
    await first.leave();
    expect.soft([...(await ask(second, "table kept"))]).toEqual([{ answer: 42 }]);
    await second.leave();
  }
  expect(serverPid(second.folder)).toBeUndefined();
});

test("whoever joins as the last user leaves gets a server that stays up", async () => {
  const path = join(scratchFolder(), "postgres");
  const troubles = [];
  async function comeAndGo(pause: number) {
    for (let round = 0; round < 8; round++) {
      const cluster = await Cluster.join(path, (error) => troubles.push(error));
      await ask(cluster, "select 1").finally(() => cluster.leave());
      await sleep(pause * round);
    }
  }
  await Promise.all([0, 3, 7].map(comeAndGo));
  expect(troubles).toEqual([]);
  expect(existsSync(join(path, "data/postmaster.pid"))).toBe(false);
});
