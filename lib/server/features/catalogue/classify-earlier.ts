import { and, asc, eq, gt, isNull, sql, sum } from "drizzle-orm";
import { anyOf } from "@/db/queries";
import { actionCounts, actions } from "@/db/schema/read";
import { plannedAfresh, storeOf } from "@/db/store";
import { sameMoney } from "@/lib/domain/action";
import type { Catalogue } from "@/lib/domain/catalogue";
import type { AnyFields, Detail, Draft, Key, LogEvent } from "@/lib/domain/envelope";
import type { Call } from "@/lib/domain/expression";
import { judgeByLimits } from "@/lib/server/core/limits/reported";
import { type Originals, originalsOf } from "@/lib/server/core/log/evidence";
import { type LoadedAction, loadActions } from "@/lib/server/core/log/read";
import { classify } from "@/lib/server/core/record/classify";
import { callKeyOf } from "@/lib/server/core/record/prepare";
import { authorOf, change } from "@/lib/server/core/write/change";
import type { Caller } from "@/lib/server/platform/caller";
import { keysOf } from "@/lib/server/platform/keys";
import { Pace } from "@/lib/server/platform/pace";
import { redact } from "@/sdk/src/redact/index";

/** How many are classified in one turn at the lock, for which the gate waits. */
const STEP = 25;
const KEYS_A_PAGE = 5000;

function classification(
  caller: Caller,
  catalogue: Catalogue,
  { action, events }: LoadedAction,
  originals: Map<number, Originals>,
): Draft<"action.classified">[] {
  const tool = catalogue.find(action.tool ?? "", action.operation);
  if (!tool) return [];
  const payloads = events.map(({ envelope }) => ({ envelope, ...originals.get(envelope.seq)?.fields })) as (Call & {
    envelope: AnyFields;
  })[];
  const answered = payloads.findLast(({ output }) => output !== undefined);
  const raw: Call = { input: payloads.find(({ input }) => input !== undefined)?.input, output: answered?.output };
  const shownAs = (root: "input" | "output"): Call["input"] =>
    raw[root] === undefined ? undefined : redact(raw[root], root, tool.entry.fields).shown;

  const keys = keysOf(caller.workspace);
  const { result, attempt_key } = answered?.envelope ?? {};
  const event: LogEvent<"action.classified"> = {
    event_type: "action.classified",
    ...authorOf(caller),
    action_key: action.key,
    catalogue_version: catalogue.version,
    attempt_key,
    result: (result === "succeeded" && tool.errorIn(raw)) || result,
  };
  const detail: Detail = {};
  classify(keys, tool, raw, { input: shownAs("input"), output: shownAs("output") }, { fields: event, detail });
  // At the gate only the hashed input may say how much, so limits and approvers go by that from now on.
  const waits = action.gated && action.attempts.length === 0;
  if (waits && event.amount && !sameMoney(event.amount, action.amount)) event.said_amount = action.amount;
  if (raw.input !== undefined && !action.gated)
    event.call_key = callKeyOf(keys, { ...action, input: raw.input }, tool.unhashed);
  return [{ event, detail }];
}

async function classifySome(caller: Caller, catalogue: Catalogue, keys: Key[], pace: Pace): Promise<number> {
  const loaded = await loadActions(caller, keys);
  const originals = await originalsOf(
    caller.workspace,
    loaded.flatMap(({ events }) => events),
  );
  const drafts: Draft<"action.classified">[] = [];
  for (const one of loaded) {
    drafts.push(...classification(caller, catalogue, one, originals));
    if (pace.isDue()) await pace.rest();
  }
  if (drafts.length === 0) return 0;
  return change(caller, async (book) => {
    await book.loadFor(drafts);
    const still = drafts.filter(({ event }) => book.action(event.action_key)?.kind === undefined);
    for (const draft of still) book.append(draft);
    return still.length;
  });
}

/** Gives a kind to the actions that were recorded before their tool was in the catalogue, by appending events. */
export async function classifyEarlierActions(caller: Caller, catalogue: Catalogue): Promise<number> {
  const { workspace } = caller;
  const unclassified = await storeOf(workspace)
    .select({ tool: actionCounts.tool, operation: actionCounts.operation })
    .from(actionCounts)
    .where(eq(actionCounts.kind, ""))
    .groupBy(actionCounts.tool, actionCounts.operation)
    .having(gt(sum(actionCounts.actions), 0));
  const tools = unclassified.flatMap(({ tool, operation }) =>
    catalogue.find(tool, operation || undefined) ? tool : [],
  );
  if (tools.length === 0) return 0;

  const pace = new Pace();
  let classified = 0;
  for (let last: { at: Date; seq: number } | undefined; ; ) {
    const after = last && sql`(${actions.at}, ${actions.firstSeq}) > (${last.at.toISOString()}, ${last.seq})`;
    const page = await plannedAfresh(workspace)
      .select({ key: actions.key, at: actions.at, seq: actions.firstSeq })
      .from(actions)
      .where(and(isNull(actions.kind), anyOf(actions.tool, tools), after))
      .orderBy(asc(actions.at), asc(actions.firstSeq))
      .limit(KEYS_A_PAGE);
    for (let start = 0; start < page.length; start += STEP) {
      const keys = page.slice(start, start + STEP).map(({ key }) => key);
      classified += await classifySome(caller, catalogue, keys, pace);
      await judgeByLimits(workspace, catalogue.limits, { actions: keys });
    }
    if (page.length < KEYS_A_PAGE) return classified;
    last = page.at(-1);
  }
}
