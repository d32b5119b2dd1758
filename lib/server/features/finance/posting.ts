import { and, eq, gte, isNotNull, lt, or, sql } from "drizzle-orm";
import { bulkInsert } from "@/db/bulk";
import { anyOf, query } from "@/db/queries";
import { ledgerCursors, ledgerEntries } from "@/db/schema/finance";
import { findings } from "@/db/schema/findings";
import { events, logHeads } from "@/db/schema/log";
import { actions } from "@/db/schema/read";
import { byKey, type Store, storeOf } from "@/db/store";
import type { Catalogue } from "@/lib/domain/catalogue";
import { addTo } from "@/lib/domain/collections";
import type { Key } from "@/lib/domain/envelope";
import { adjustmentsOf, type Entry, entriesOf } from "@/lib/domain/ledger/entries";
import { settingsOf } from "@/lib/server/core/log/settings";
import type { Caller } from "@/lib/server/platform/caller";
import { versionOf } from "@/lib/server/platform/versions";
import { type Booked, dealingsOf } from "./dealings";
import { closingsOf } from "./seals";
import { alone } from "./turns";

const EVENTS_PER_STEP = 10_000;

type Stored = Omit<typeof ledgerEntries.$inferSelect, "workspaceId">;

const insertEntries = bulkInsert(ledgerEntries);

/** The actions whose money some events may have changed: their own, those that they correct, and their twins. */
async function touchedBy(store: Store, from: number, to: number): Promise<Key[]> {
  const named = await store
    .selectDistinct({ key: events.actionKey })
    .from(events)
    .where(and(gte(events.seq, from), lt(events.seq, to), isNotNull(events.actionKey)));
  const rows = await store
    .select({ key: actions.key, kind: actions.kind, corrects: actions.compensatesKey })
    .from(byKey(actions))
    .where(
      anyOf(
        actions.key,
        named.flatMap(({ key }) => key ?? []),
      ),
    );
  const keys = rows.flatMap(({ key, kind, corrects }) => (kind === "read" ? [] : corrects ? [key, corrects] : key));
  if (keys.length === 0) return [];
  // An action can become a twin, or stop being one, through another's events alone.
  const posted = query
    .select({ minor: sql`coalesce(sum(${ledgerEntries.minor}), 0)` })
    .from(byKey(ledgerEntries))
    .where(and(eq(ledgerEntries.actionKey, findings.actionKey), eq(ledgerEntries.type, "duplicated")));
  const isOutOfStep = sql`${posted} <> case when ${findings.holds} then ${findings.amountMinor} else 0 end`;
  const isNear = or(anyOf(findings.actionKey, keys), anyOf(findings.relatedKey, keys), isOutOfStep);
  const twins = await store
    .select({ key: findings.actionKey, related: findings.relatedKey })
    .from(findings)
    .where(and(eq(findings.kind, "duplicate_effect"), isNear));
  return [...new Set([...keys, ...twins.flatMap(({ key, related }) => (related ? [key, related] : key))])];
}

const toEntry = ({ type, minor, currency, at, reference }: Stored): Entry => ({
  type,
  minor,
  currency,
  at: at.getTime(),
  reference: reference ?? undefined,
});

/** One action's entries for the open months, with what mends the closed ones. */
function openEntries(actionKey: Key, booked: Booked | undefined, sealed: Stored[], closedUntil: number): Stored[] {
  const { kind, account } = booked ?? sealed[0] ?? {};
  if (kind === undefined || account === undefined) return [];
  const entries = booked ? entriesOf(booked).filter(({ minor }) => minor !== 0) : [];
  const adjustments = adjustmentsOf(
    entries.filter(({ at }) => at < closedUntil),
    sealed.map(toEntry),
  );
  const firstPlace = Math.max(-1, ...sealed.map(({ place }) => place)) + 1;
  return [...adjustments, ...entries.filter(({ at }) => at >= closedUntil)].map((entry, index) => {
    const adjusts = index < adjustments.length;
    const [at, countsAt] = [new Date(entry.at), new Date(adjusts ? closedUntil : entry.at)];
    return {
      ...entry,
      reference: entry.reference ?? null,
      actionKey,
      place: firstPlace + index,
      kind,
      account,
      at,
      countsAt,
      adjusts,
    };
  });
}

async function post(
  store: Store,
  caller: Caller,
  catalogue: Catalogue,
  keys: Key[],
  closedUntil: number,
): Promise<void> {
  const dealings = await dealingsOf(caller, catalogue, keys);
  const ofThese = anyOf(ledgerEntries.actionKey, keys);
  const isOpen = Number.isFinite(closedUntil) ? gte(ledgerEntries.countsAt, new Date(closedUntil)) : undefined;
  await store.delete(byKey(ledgerEntries)).where(and(ofThese, isOpen));
  const sealed = new Map<Key, Stored[]>();
  if (isOpen)
    for (const row of await store.select().from(byKey(ledgerEntries)).where(ofThese)) addTo(sealed, row.actionKey, row);
  await insertEntries(
    store,
    keys.flatMap((key) => openEntries(key, dealings.get(key), sealed.get(key) ?? [], closedUntil)),
  );
}

/** Where posting must go on from, and under what. */
async function progressOf(store: Store, caller: Caller) {
  const [{ catalogue }, { until, reopenedSeq }] = [await settingsOf(caller.workspace), await closingsOf(caller)];
  const accounts = catalogue.entries.map(({ tool, operation, account }) => account && [tool, operation, account]);
  const basis = versionOf([accounts.filter(Boolean), reopenedSeq]);
  const [cursor] = await store.select().from(ledgerCursors);
  return { catalogue, closedUntil: until, basis, from: cursor?.basis === basis ? cursor.size : 0 };
}

/** Brings the ledger up to the log as it is now. Every reader of the books calls it first. */
export async function postLedger(caller: Caller, stopping?: AbortSignal): Promise<void> {
  const [head] = await storeOf(caller.workspace).select({ size: logHeads.size }).from(logHeads);
  const size = head?.size ?? 0;
  let done = (await progressOf(storeOf(caller.workspace), caller)).from;
  while (done < size && !stopping?.aborted) {
    done = await alone(caller, "ledger", async (store) => {
      const { catalogue, closedUntil, basis, from } = await progressOf(store, caller);
      if (from >= size) return from;
      const cursor = { basis, size: Math.min(size, from + EVENTS_PER_STEP) };
      const keys = await touchedBy(store, from, cursor.size);
      if (keys.length > 0) await post(store, caller, catalogue, keys, closedUntil);
      await store
        .insert(ledgerCursors)
        .values(cursor)
        .onConflictDoUpdate({ target: ledgerCursors.workspaceId, set: cursor });
      return cursor.size;
    });
  }
}
