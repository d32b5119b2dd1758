import { isDeepStrictEqual } from "node:util";
import { and, eq, gt, isNotNull, ne, notExists } from "drizzle-orm";
import { query } from "@/db/queries";
import { events } from "@/db/schema/log";
import { actions } from "@/db/schema/read";
import { type Store, storeOf } from "@/db/store";
import { aliasOf, type Detail, isGateProposal, type Key, type LoggedEvent } from "@/lib/domain/envelope";
import { spaced } from "@/lib/domain/words";
import { fail } from "@/lib/log/verdict";
import { type ActionRow, type LoadedAction, loadFirstActions, toLoggedEvent } from "@/lib/server/core/log/read";
import { storedPages } from "@/lib/server/core/log/stored";
import { toActionRow } from "@/lib/server/core/write/action-rows";
import { operator, type Workspace } from "@/lib/server/platform/caller";

// Pages show an action from its row in `actions`. No checkpoint covers that row, so it is held to the events that one does.

const FOLDED = [
  "state",
  "gated",
  "denied",
  "at",
  "tool",
  "operation",
  "kind",
  "traceKey",
  "customerKey",
  "amountMinor",
  "currency",
  "attempts",
  "refs",
  "standingEffects",
  "paidMinor",
  "paidCurrency",
] as const satisfies (keyof ActionRow)[];

const TOLD = [
  ["actionId", "action_id"],
  ["customerId", "customer_id"],
  ["tenantId", "tenant_id"],
  ["target", "target"],
  ["consequence", "consequence"],
] as const satisfies [keyof ActionRow, keyof Detail][];

function isTold(text: string, field: keyof Detail, told: readonly LoggedEvent[]): boolean {
  const proposed = told.find(({ envelope }) => isGateProposal(envelope))?.detail?.[field];
  return proposed === undefined ? told.some(({ detail }) => detail?.[field] === text) : proposed === text;
}

function wrongColumn(
  workspace: Workspace,
  { row, action }: LoadedAction,
  told: readonly LoggedEvent[],
): string | undefined {
  const right = toActionRow(workspace, { events: [] }, action, []);
  return (
    FOLDED.find((column) => !isDeepStrictEqual(row[column], right[column])) ??
    TOLD.find(([column, field]) => row[column] !== null && !isTold(row[column], field, told))?.[1]
  );
}

/** The action's events with the fields that its row repeats, also of those details that were too large to load. */
async function allTold(workspace: Workspace, { events }: LoadedAction): Promise<LoggedEvent[]> {
  const told: LoggedEvent[] = [];
  for await (const rows of storedPages(
    storeOf(workspace),
    events.map(({ envelope }) => envelope.seq),
  )) {
    for (const { envelope, detail } of rows.map(toLoggedEvent)) {
      told.push({ envelope, detail: Object.fromEntries(TOLD.map(([, field]) => [field, detail?.[field]])) });
    }
  }
  return told;
}

function failRow(key: Key, seq: number | null, what: string): never {
  fail(
    "action_changed",
    seq,
    `What is shown of the action ${aliasOf(key)} ${what}. Run \`deedbook rebuild\` to remake it from the log.`,
  );
}

/** The row and the events are read one after the other, so it counts only if nothing moved while it was looked into. */
async function lookAgain(workspace: Workspace, key: Key): Promise<void> {
  const load = async () => (await loadFirstActions(operator(workspace), [key], { details: false })).loaded[0];
  const first = await load();
  if (!first) {
    const [row] = await storeOf(workspace).select({ key: actions.key }).from(actions).where(eq(actions.key, key));
    if (row && !(await load())) failRow(key, null, "has no events behind it");
    return;
  }
  const column = wrongColumn(workspace, first, await allTold(workspace, first));
  const second = column && (await load());
  if (second && isDeepStrictEqual(second.row, first.row) && second.events.length === first.events.length) {
    const name = spaced(column.replace(/[A-Z]/g, (capital) => `_${capital.toLowerCase()}`));
    failRow(key, first.action.firstSeq, `is not what its events say: its ${name} differs`);
  }
}

export async function checkActions(workspace: Workspace, keys: readonly Key[]): Promise<void> {
  for (let done = 0; done < keys.length; ) {
    const { loaded, covered } = await loadFirstActions(operator(workspace), keys.slice(done));
    const right = new Set(loaded.flatMap((one) => (wrongColumn(workspace, one, one.events) ? [] : one.row.key)));
    for (const key of keys.slice(done, done + covered)) if (!right.has(key)) await lookAgain(workspace, key);
    done += covered;
  }
}

/** Checks the next rows after a key. Gives the key to go on from, unless those were the last. */
export async function checkActionsAfter(
  workspace: Workspace,
  after: Key | null,
  most: number,
): Promise<Key | undefined> {
  const rows = await storeOf(workspace)
    .select({ key: actions.key })
    .from(actions)
    .where(after === null ? undefined : gt(actions.key, after))
    .orderBy(actions.key)
    .limit(most);
  await checkActions(
    workspace,
    rows.map(({ key }) => key),
  );
  return rows[most - 1]?.key;
}

export async function checkNoActionIsHidden(store: Store): Promise<void> {
  const itsRow = query.select({ key: actions.key }).from(actions).where(eq(actions.key, events.actionKey));
  const [hidden] = await store
    .select({ key: events.actionKey, seq: events.seq })
    .from(events)
    .where(and(isNotNull(events.actionKey), ne(events.source, "person"), notExists(itsRow)))
    .limit(1);
  if (hidden?.key) failRow(hidden.key, hidden.seq, "is missing");
}
