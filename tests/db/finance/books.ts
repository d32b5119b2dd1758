import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { sql } from "@/db/client";
import { getAction } from "@/lib/server/core/gate";
import { recordEvents } from "@/lib/server/core/record/record";
import { listFindings } from "@/lib/server/features/findings/list";
import { caseLines } from "../../support/cases";
import { scratchFolder } from "../../support/install";
import { shopWithTools } from "../../support/shop";

export function fileWith(content, name = "statement.csv") {
  const path = join(scratchFolder(), name);
  writeFileSync(path, content);
  return path;
}

/** A workspace with the worked month in its log, and a member of finance. */
export async function julyBooks() {
  const team = await shopWithTools();
  await recordEvents(team.operator, caseLines("month.jsonl"));
  const open = async (kind) => (await listFindings(team.operator, { kind, status: "open" })).items;
  return {
    ...team,
    finance: await team.person("finance"),
    action: (id) => getAction(team.operator, id),
    record: (...events) => recordEvents(team.operator, events),
    open,
    /** Each open case's action and excess. */
    cases: async () =>
      (await open("duplicate_effect")).map(({ action, amount }) => [action.actionId, amount.minor]).sort(),
    logSize: async () => (await sql()`select size from log_heads where workspace_id = ${team.workspace.id}`)[0].size,
  };
}
