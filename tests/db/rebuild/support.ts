import { getTableName } from "drizzle-orm";
import { expect } from "vitest";
import { sql } from "@/db/client";
import { WORKSPACE_TABLES } from "@/db/workspace-tables";
import { rebuild } from "@/lib/server/runtime/rebuild";

/** Each table, with those of its rows that say something. Whether the others are made depends on how commits fell. */
const TELLING = {
  actions: "true",
  traces: "true",
  conversations: "true",
  filings: "true",
  action_counts: "actions <> 0",
  findings: "holds or work_seqs is not null",
  tool_hours: "count <> 0",
  trace_reviews: "true",
  incidents: "true",
  incident_steps: "true",
  incident_marks: "true",
};

export const TABLES = Object.keys(TELLING);

export async function tablesOf({ workspace }) {
  const tables = {};
  for (const [name, telling] of Object.entries(TELLING)) {
    const text = `select t::text as row from ${name} t where workspace_id = $1 and (${telling}) order by 1`;
    tables[name] = (await sql().unsafe(text, [workspace.id])).map(({ row }) => row);
  }
  return tables;
}

/** Runs statements on a workspace's rows. `OURS` stands for the condition. */
export async function damage({ workspace }, ...statements) {
  for (const text of statements) await sql().unsafe(text.replace("OURS", `workspace_id = ${workspace.id}`));
}

/** What a rebuild has in hand or has left behind, in any table. */
export async function scratchOf({ workspace }) {
  const rows = [
    ...(await sql()`select value::text as row from settings where workspace_id = ${workspace.id} and name = 'rebuild'`),
  ];
  for (const name of WORKSPACE_TABLES.map(getTableName)) {
    rows.push(...(await sql()`select t::text as row from ${sql()(name)} t where workspace_id = ${-workspace.id}`));
  }
  return rows.map(({ row }) => row).join("\n");
}

/** The tables are those that the log gives from nothing, with nothing else going on. */
export async function expectAsReplayed(team) {
  expect(await scratchOf(team)).toBe("");
  const found = await tablesOf(team);
  await damage(team, ...TABLES.map((name) => `delete from ${name} where OURS`));
  await rebuild(team.operator);
  expect(found).toEqual(await tablesOf(team));
}

/** Rebuilds, and does `work` the first time that it comes to a stage. */
export async function rebuildAround(team, stage, work) {
  let isDone = false;
  await rebuild(team.operator, async (now) => {
    if (now !== stage || isDone) return;
    isDone = true;
    await work();
  });
  expect(isDone).toBe(true);
}
