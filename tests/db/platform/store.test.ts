import { count, eq, exists, sql } from "drizzle-orm";
import { alias, QueryBuilder, unionAll } from "drizzle-orm/pg-core";
import { beforeEach, expect, test } from "vitest";
import { anyOf, compiled, excluded, query } from "@/db/queries";
import { erasedKeys } from "@/db/schema/log";
import { searchEntries } from "@/db/schema/search";
import { settings } from "@/db/schema/settings";
import { workspaces } from "@/db/schema/workspaces";
import { byKey, everyWorkspace, installStore, inTransaction, plannedAfresh, storeOf } from "@/db/store";
import { createWorkspace } from "@/lib/server/core/workspaces";
import { openTestInstall } from "../../support/install";

await openTestInstall();
const [a, b] = [await createWorkspace("a"), await createWorkspace("b")];
const [ours, theirs] = [storeOf(a), storeOf(b)];
const valuesIn = (store) => store.select({ name: settings.name, value: settings.value }).from(settings);

beforeEach(async () => {
  for (const store of [ours, theirs]) await Promise.all([store.delete(settings), store.delete(erasedKeys)]);
  await ours.insert(settings).values({ name: "colour", value: { of: "a" } });
  await theirs.insert(settings).values({ name: "colour", value: { of: "b" } });
  await theirs.insert(erasedKeys).values({ key: "colour" });
});

const OURS = [{ name: "colour", value: { of: "a" } }];
const THEIRS = [{ name: "colour", value: { of: "b" } }];

test("a select sees one workspace, whatever its condition", async () => {
  expect(await valuesIn(ours)).toEqual(OURS);
  expect(await valuesIn(plannedAfresh(a)).where(sql`false or true`)).toEqual(OURS);
  expect(await ours.select({ value: settings.value }).from(byKey(settings))).toEqual([{ value: { of: "a" } }]);
  expect(await unionAll(valuesIn(ours), valuesIn(ours))).toEqual([...OURS, ...OURS]);
});

test("joins and subqueries see one workspace", async () => {
  const same = eq(erasedKeys.key, settings.name);
  const other = alias(settings, "other");
  const keyOf = (store) => store.select({ key: erasedKeys.key }).from(settings).leftJoin(erasedKeys, same);
  expect([await keyOf(ours), await keyOf(theirs)]).toEqual([[{ key: null }], [{ key: "colour" }]]);
  expect(await valuesIn(ours).crossJoin(other)).toEqual(OURS);
  const erased = exists(query.select().from(erasedKeys).where(same));
  expect([await valuesIn(ours).where(erased), await valuesIn(theirs).where(erased)]).toEqual([[], THEIRS]);
});

test("a selected subquery keeps its tie to the outer row", async () => {
  await ours.insert(settings).values({ name: "size", value: 1 });
  const other = alias(settings, "other");
  const alike = sql`(${query.select({ n: count() }).from(other).where(eq(other.name, settings.name))})`;
  expect(await ours.select({ alike }).from(settings)).toEqual([{ alike: 1 }, { alike: 1 }]);
});

test("an update, a delete and an insert touch one workspace, even if a row names another", async () => {
  await ours.update(settings).set({ value: [1] });
  await ours.delete(erasedKeys);
  await ours
    .insert(settings)
    .values({ workspaceId: b.id, name: "colour", value: [2] })
    .onConflictDoUpdate({ target: [settings.workspaceId, settings.name], set: { value: excluded(settings.value) } });
  expect([await valuesIn(ours), await valuesIn(theirs)]).toEqual([[{ name: "colour", value: [2] }], THEIRS]);
  expect(await theirs.select().from(erasedKeys)).toHaveLength(1);
  await expect(async () => ours.update(settings).set({ workspaceId: b.id })).rejects.toThrow("cannot move");
});

test.each([
  ["by name", () => ours.execute(sql`select * from settings`)],
  ["spliced in", () => valuesIn(ours).where(sql`exists (select from ${erasedKeys})`)],
  ["after a comma", () => ours.execute(sql`select * from unnest(array[1]), ${erasedKeys} where true`)],
  ["in a delete", () => ours.execute(sql`delete from ${settings}`)],
  ["by another builder", () => valuesIn(ours).where(exists(new QueryBuilder().select().from(erasedKeys)))],
])("a table that is named %s is refused", async (_, run) => {
  await expect(async () => run()).rejects.toThrow("Name a workspace's table only through");
});

test("with no workspace, its tables are reached only by saying so", async () => {
  await expect(valuesIn(installStore())).rejects.toMatchObject({
    cause: { message: expect.stringMatching(/needs a/) },
  });
  expect(await installStore().select().from(everyWorkspace(settings))).toHaveLength(2);
  expect(
    await installStore()
      .select()
      .from(workspaces)
      .where(anyOf(workspaces.name, ["a"])),
  ).toHaveLength(1);
});

test("a compiled statement serves each workspace, in a transaction too", async () => {
  const named = compiled((given) => valuesIn(query).where(anyOf(settings.name, given.names)));
  const names = ["colour", "size"];
  expect([await named(ours, { names }), await named(theirs, { names })]).toEqual([OURS, THEIRS]);
  const undone = inTransaction(a, async (store) => {
    const [, rows] = await Promise.all([store.delete(settings).execute(), named(store, { names })]);
    throw new Error(`saw ${rows.length}`);
  });
  await expect(undone).rejects.toThrow("saw 0");
  expect(await valuesIn(ours)).toEqual(OURS);
});

test("arrays of whole numbers come back as they were stored", async () => {
  const rows = await ours
    .insert(searchEntries)
    .values({ seq: 9, terms: [1, 2 ** 47] })
    .returning();
  expect(rows).toEqual([{ workspaceId: a.id, seq: 9, terms: [1, 2 ** 47] }]);
});
