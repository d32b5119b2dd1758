import { bulkInsert, overwriteOn, type Statement } from "@/db/bulk";
import { findings } from "@/db/schema/findings";
import type { Action } from "@/lib/domain/action";
import { isIn, valueAt } from "@/lib/domain/collections";
import type { Key } from "@/lib/domain/envelope";
import { timeAt } from "@/lib/domain/envelope";
import { type Finding, findingsOf } from "@/lib/domain/findings";
import { compareActions } from "@/lib/domain/order";
import { threadOf } from "@/lib/domain/twins";
import type { Workspace } from "@/lib/server/platform/caller";
import { keysOf } from "@/lib/server/platform/keys";
import type { FindingKind } from "@/sdk/src/contract";
import { addCounts, countChanges, insertActions, toActionRow, updateActions } from "./action-rows";
import { conversationsIn, withConversation, writeConversations, writeTraces } from "./containers";
import { type Probe, storedTwinKey, twinKeyIn } from "./neighbours";
import type { ActionChange, Commit } from "./projection";
import type { Entry, WorkingSet } from "./working-set";

export const findingKey = (workspace: Workspace, actionKey: Key, kind: FindingKind): Key =>
  keysOf(workspace).digest("finding", actionKey + kind);

const touchedIn = (set: WorkingSet): Entry[] => [...set.entries.values()].filter(({ touched }) => touched);

const actionOf = (set: WorkingSet, { key }: Entry): Action => set.action(key) as Action;

/** A trace's conversation and agent pass to its actions, whichever arrived first. */
async function spreadTraceContext(set: WorkingSet): Promise<void> {
  for (const entry of touchedIn(set)) {
    const { traceKey, conversationKey } = actionOf(set, entry);
    const trace = valueAt(set.traces, traceKey);
    if (trace?.current) trace.current = withConversation(trace.current, conversationKey);
  }
  const changed = new Set<Key>();
  const storedBefore: Key[] = [];
  for (const [key, { stored, current }] of set.traces) {
    const fields = ["conversationKey", "agentId", "agentVersion", "model"] as const;
    if (!current || fields.every((field) => (stored?.[field] ?? null) === current[field])) continue;
    changed.add(key);
    if (stored) storedBefore.push(key);
  }
  if (changed.size === 0) return;
  if (storedBefore.length > 0) {
    const members = await set.tx<{ key: Key }[]>`
      select key from actions where trace_key = any(${storedBefore}) and workspace_id + 0 = ${set.workspace.id}`;
    await set.load({ actions: members.map(({ key }) => key) });
  }
  for (const entry of set.entries.values()) {
    const action = set.action(entry.key);
    if (!action || !isIn(changed, action.traceKey)) continue;
    if (!entry.touched || entry.trace !== valueAt(set.traces, action.traceKey)?.current) set.touch(entry);
  }
}

/** Findings look back in time, so a change bears on the later twins, and on what followed a denial. */
async function withThoseAffected(set: WorkingSet, touched: Entry[]): Promise<Entry[]> {
  const formerPlaces = touched.flatMap((entry): Probe[] => {
    const { row } = entry;
    if (!row) return [];
    const action = actionOf(set, entry);
    const twinKey = twinKeyIn(row.twinKey);
    const moved =
      (twinKey && twinKey !== action.twinKey) || (row.denied && (!action.denial || threadOf(row) !== threadOf(action)));
    const [conversationKey, traceKey] = [row.conversationKey ?? undefined, row.traceKey ?? undefined];
    return moved
      ? [{ at: timeAt(row.at), timed: row.timed, twinKey, conversationKey, traceKey, denied: row.denied }]
      : [];
  });
  await set.loadAround(
    touched.map((entry) => actionOf(set, entry)),
    formerPlaces,
  );

  /** For each twin key and each thread with a denial, the earliest action that changed. Null stands for any time. */
  const changedFrom = new Map<Key, Action | null>();
  function note(group: Key | undefined, from: Action | null): void {
    const known = valueAt(changedFrom, group);
    if (group && (known === undefined || from === null || (known && compareActions(from, known) < 0)))
      changedFrom.set(group, from);
  }
  for (const entry of touched) {
    const { row } = entry;
    const action = actionOf(set, entry);
    const from = row && row.at.getTime() !== Date.parse(action.at) ? null : action;
    if (action.denial) note(threadOf(action), from);
    if (row?.denied) note(threadOf(row), from);
    if (storedTwinKey(action)) note(action.twinKey, from);
    note(twinKeyIn(row?.twinKey), from);
  }
  const others = [...set.entries.values()].filter((entry) => {
    if (entry.touched || !entry.row) return false;
    const action = actionOf(set, entry);
    return [action.twinKey, threadOf(action)].some((group) => {
      const from = valueAt(changedFrom, group);
      return from === null || (from !== undefined && compareActions(from, action) < 0);
    });
  });
  await set.loadAround(others.map((entry) => actionOf(set, entry)));
  return [...touched, ...others];
}

const FACT_COLUMNS = [
  "workspaceId",
  "key",
  "kind",
  "actionKey",
  "relatedKey",
  "at",
  "holds",
  "amountMinor",
  "currency",
] as const;
const raiseFindings = bulkInsert(findings, { only: FACT_COLUMNS, conflict: overwriteOn("workspace_id", "key") });

function findingStatements({ tx, workspace }: WorkingSet, found: Map<ActionChange, Finding[]>): Statement[] {
  const cleared: Key[] = [];
  const raised = [...found].flatMap(([{ before, after }, holding]) => {
    for (const kind of before?.findingKinds ?? []) {
      if (!after.findingKinds?.includes(kind)) cleared.push(findingKey(workspace, after.key, kind));
    }
    return holding.map(({ kind, relatedKey, amount }) => ({
      workspaceId: workspace.id,
      key: findingKey(workspace, after.key, kind),
      kind,
      actionKey: after.key,
      relatedKey,
      at: after.at,
      holds: true,
      amountMinor: amount?.minor,
      currency: amount?.currency,
    }));
  });
  // One statement a finding, so that each is a look-up by primary key whatever the statistics say.
  const clearing = cleared.map(
    (key) => tx`update findings set holds = false where workspace_id = ${workspace.id} and key = ${key}`,
  );
  return [...raiseFindings(tx, raised), ...clearing];
}

/** Works out how the added events change the core read tables. The statements are for the caller to send. */
export async function project(set: WorkingSet): Promise<{ statements: Statement[]; commit: Commit }> {
  const { tx, workspace, added } = set;
  await spreadTraceContext(set);
  const found = new Map<ActionChange, Finding[]>();
  const changes: ActionChange[] = [];
  for (const entry of await withThoseAffected(set, touchedIn(set))) {
    const action = actionOf(set, entry);
    const holding = findingsOf(action, set.around(action));
    const hasFindings = holding.length > 0 || Boolean(entry.row?.findingKinds);
    if (!entry.touched && !hasFindings) continue;
    const change = { before: entry.row, after: toActionRow(workspace, entry, action, holding), action };
    changes.push(change);
    if (hasFindings) found.set(change, holding);
  }
  const traces = [...set.traces.values()].flatMap(({ stored, current }) =>
    current && current !== stored ? current : [],
  );
  const statements = [
    ...insertActions(
      tx,
      changes.flatMap(({ before, after }) => (before ? [] : after)),
    ),
    ...updateActions(
      tx,
      changes.flatMap(({ before, after }) => (before ? after : [])),
    ),
    ...addCounts(tx, countChanges(changes)),
    ...writeTraces(tx, traces),
    ...writeConversations(tx, conversationsIn(workspace, added, changes)),
    ...findingStatements(set, found),
  ];
  return { statements, commit: { workspace, events: added, actions: changes } };
}
