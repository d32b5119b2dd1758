import { sql } from "@/db/client";
import type { ToolEntry, ToolRule } from "@/lib/domain/catalogue";
import type { Key } from "@/lib/domain/envelope";
import { shownId } from "@/lib/domain/shown-id";
import { tryDraft } from "@/lib/domain/trial";
import { toolName } from "@/lib/domain/words";
import { loadActions } from "@/lib/server/core/log/read";
import { settingsOf } from "@/lib/server/core/log/settings";
import { authorize, type Caller } from "@/lib/server/platform/caller";
import { compileEntry } from "./entries";

const MOST_TRIED = 500;
const MOST_LISTED = 25;

type Treatment = ToolRule["then"];

export interface Trial {
  /** How many of the tool's latest actions were looked at. */
  actions: number;
  /** Of those, how many cannot be judged, because a rule reads a masked value or the input is gone. */
  masked: number;
  gone: number;
  before: Record<Treatment, number>;
  after: Record<Treatment, number>;
  /** For each rule of the draft, how often it decided, and how often it could not be evaluated. */
  rules: { id: string; matched: number; failed: number }[];
  changed: number;
  /** The latest of those that would be treated otherwise. */
  examples: { actionId: string; label: string; before: Treatment; after: Treatment; rule?: string }[];
}

/** An entry with no operation covers those operations that have no entry of their own. */
async function latestKeys({ workspace }: Caller, { tool, operation }: ToolEntry, entries: ToolEntry[]): Promise<Key[]> {
  const db = sql();
  const ownEntries = entries.flatMap((entry) => (entry.tool === tool && entry.operation) || []);
  const rows = await db<{ key: Key }[]>`
    select key from actions where workspace_id = ${workspace.id} and tool = ${tool}
      and ${operation ? db`operation = ${operation}` : db`coalesce(operation, '') <> all(${ownEntries}::text[])`}
    order by at desc, first_seq desc limit ${MOST_TRIED}`;
  return rows.map(({ key }) => key);
}

/** What a draft entry's rules and review mode would have said of the tool's latest actions. It changes nothing. */
export async function tryEntry(caller: Caller, source: unknown): Promise<Trial> {
  authorize(caller, "tools:manage");
  const draft = compileEntry(source);
  const { catalogue } = await settingsOf(caller.workspace);
  const inForce = catalogue.find(draft.entry.tool, draft.entry.operation);
  const past = await loadActions(caller, await latestKeys(caller, draft.entry, catalogue.entries));

  const none = () => ({ allow: 0, alert: 0, require_approval: 0, deny: 0 });
  const rules = draft.rules.map(({ id }) => ({ id, matched: 0, failed: 0 }));
  const trial: Trial = {
    actions: past.length,
    masked: 0,
    gone: 0,
    before: none(),
    after: none(),
    rules,
    changed: 0,
    examples: [],
  };
  for (const { row, events } of past) {
    const tried = tryDraft(inForce, draft, events.find(({ detail }) => detail?.input !== undefined)?.detail?.input);
    if (typeof tried === "string") {
      trial[tried] += 1;
      continue;
    }
    const { before, after, rule, ruleFailed } = tried;
    trial.before[before] += 1;
    trial.after[after] += 1;
    const deciding = rules.find(({ id }) => id === rule);
    if (deciding) deciding[ruleFailed ? "failed" : "matched"] += 1;
    if (before === after || ++trial.changed > MOST_LISTED) continue;
    trial.examples.push({
      actionId: shownId(row.actionId, row.key),
      label: row.consequence ?? toolName(row),
      before,
      after,
      rule,
    });
  }
  return trial;
}
