import { sql } from "@/db/client";
import type { Catalogue } from "@/lib/domain/catalogue";
import type { AnyFields, Detail, Draft, Key, LogEvent } from "@/lib/domain/envelope";
import type { Call } from "@/lib/domain/expression";
import { type Originals, originalsOf } from "@/lib/server/core/log/evidence";
import { type LoadedAction, loadActions } from "@/lib/server/core/log/read";
import { classify } from "@/lib/server/core/record/classify";
import { callKeyOf } from "@/lib/server/core/record/prepare";
import { authorOf, change } from "@/lib/server/core/write/change";
import type { Caller } from "@/lib/server/platform/caller";
import { keysOf } from "@/lib/server/platform/keys";
import { redact } from "@/sdk/src/redact/index";

const STEP = 200;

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
  if (raw.input !== undefined && !action.gated)
    event.call_key = callKeyOf(keys, { ...action, input: raw.input }, tool.unhashed);
  return [{ event, detail }];
}

/** Gives a kind to the actions that were recorded before their tool was in the catalogue, by appending events. */
export async function classifyEarlierActions(caller: Caller, catalogue: Catalogue): Promise<number> {
  const { workspace } = caller;
  const unclassified = await sql()<{ tool: string; operation: string }[]>`
    select tool, operation from action_counts where workspace_id = ${workspace.id} and kind = ''
    group by tool, operation having sum(actions) > 0`;
  const tools = unclassified.flatMap(({ tool, operation }) =>
    catalogue.find(tool, operation || undefined) ? tool : [],
  );
  if (tools.length === 0) return 0;

  let classified = 0;
  const pending = sql()<{ key: Key }[]>`
    select key from actions where workspace_id = ${workspace.id} and kind is null and tool = any(${tools})`;
  for await (const rows of pending.cursor(STEP)) {
    const loaded = await loadActions(
      caller,
      rows.map(({ key }) => key),
    );
    const originals = await originalsOf(
      workspace,
      loaded.flatMap(({ events }) => events),
    );
    const drafts = loaded.flatMap((one) => classification(caller, catalogue, one, originals));
    classified += await change(caller, async (book) => {
      await book.loadFor(drafts);
      const still = drafts.filter(({ event }) => book.action(event.action_key)?.kind === undefined);
      for (const draft of still) book.append(draft);
      return still.length;
    });
  }
  return classified;
}
