import { setTimeout as sleep } from "node:timers/promises";
import { expect, onTestFinished, test } from "vitest";
import { connectDatabase, sql } from "@/db/client";
import { watchDatabase } from "@/db/watchdog";
import { Wire } from "../../soak/wire";
import { newInstall } from "../../support/install";
import { until } from "../../support/processes";

test("a connection that falls silent while the watchdog has none of its own is given up too", async () => {
  const [, user, folder, database] = /^(.*@)(.*):5432(\/.*)$/.exec((await newInstall()).DATABASE_URL);
  const wire = await Wire.open(decodeURIComponent(folder));
  const url = user + wire.address + database;
  connectDatabase(url);
  const stop = watchDatabase(url, () => {});
  onTestFinished(() => stop().then(() => wire.close()));
  await sleep(200);

  wire.cut();
  await until("a new connection", () => sql()`select 1`);
  wire.silence();
  await expect(sql()`select 1`).rejects.toMatchObject({ code: "CONNECTION_DESTROYED" });
  expect(await sql()`select 1 as one`).toEqual([{ one: 1 }]);
});
