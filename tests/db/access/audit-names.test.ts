import { expect, test } from "vitest";
import { createKey } from "@/lib/server/features/access/credentials";
import { listActivity } from "@/lib/server/features/proof/activity";
import { exportLog } from "@/lib/server/features/proof/export";

import { readEvent } from "@/lib/server/features/reads/event-list";
import { openTestInstall } from "../../support/install";
import { newWorkspace } from "../../support/people";
import { startApi } from "../../support/server";

await openTestInstall();
const api = await startApi();

const team = await newWorkspace();
const namesakes = [await team.person("admin", { name: "Dana Lee" }), await team.person("admin", { name: "Dana Lee" })];
for (const admin of namesakes) await createKey(admin, { can: ["read"] });
const newestFirst = namesakes.map(({ email }) => `Dana Lee (${email})`).reverse();

test("the audit trail tells two people of one name apart", async () => {
  const { items } = await listActivity(namesakes[0], { group: "access" });
  expect(items.slice(0, 2).map(({ who }) => who)).toEqual(newestFirst);
});

test("events say who their ids are", async () => {
  const { items } = (await api.get(namesakes[0].token, "/events?event_type=key.created&order=desc")).body;
  expect(items.map(({ by, staff }) => staff[by])).toEqual(newestFirst);
  expect((await readEvent(namesakes[0], items[0].seq)).staff).toEqual(items[0].staff);
  expect((await readEvent(await team.person("support"), items[0].seq)).staff).toBeUndefined();
});

test("an export says who its ids are", async () => {
  const { value: first } = await (await exportLog(namesakes[0], { reason: "Audit" }))[Symbol.asyncIterator]().next();
  const { staff } = JSON.parse(first.split("\n")[0]);
  expect(staff).toEqual(expect.arrayContaining(namesakes.map(({ id, email }) => ({ id, email, name: "Dana Lee" }))));
});
