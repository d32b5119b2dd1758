import { and, eq, gt, or, sql } from "drizzle-orm";
import { anyOf, compiled, type Given, query } from "@/db/queries";
import { findings } from "@/db/schema/findings";
import { actions } from "@/db/schema/read";
import { byKey, storeOf } from "@/db/store";
import type { Catalogue } from "@/lib/domain/catalogue";
import { addTo, inBatches } from "@/lib/domain/collections";
import { type Key, type LoggedEvent, ofType } from "@/lib/domain/envelope";
import { accountOf, DEFAULT_ACCOUNT } from "@/lib/domain/ledger/accounts";
import type { Correction, Dealings, Payment, Ruling } from "@/lib/domain/ledger/case";
import { moneyOf } from "@/lib/domain/money";
import { type LoadedAction, loadActions } from "@/lib/server/core/log/read";
import type { Caller } from "@/lib/server/platform/caller";
import { returnOf } from "./logged-refunds";

const FOLD_ACTIONS = 500;

/** An action's money, and where in the books it goes. */
export interface Booked extends Dealings {
  kind: string;
  account: string;
  corrections: (Correction & { key: Key })[];
}

const MONEY = {
  key: actions.key,
  tool: actions.tool,
  operation: actions.operation,
  kind: actions.kind,
  state: actions.state,
  at: actions.at,
  effectAt: actions.effectAt,
  minor: sql<number | null>`coalesce(${actions.paidMinor}, ${actions.amountMinor})`.mapWith(Number),
  currency: sql<string | null>`coalesce(${actions.paidCurrency}, ${actions.currency})`,
  reference: sql<string | null>`${actions.refs}[1]`,
  /** It made one payment, which stands, so its row says all that its events would. */
  isPlain: sql<boolean>`${actions.standingEffects} = 1 and coalesce(cardinality(${actions.refs}), 0) <= 1`,
};

const hadEffect = or(gt(actions.standingEffects, 0), eq(actions.state, "reversed"), sql`${actions.refs} is not null`);

const readActions = compiled((given: Given<{ keys: readonly Key[] }>) =>
  query
    .select(MONEY)
    .from(byKey(actions))
    .where(and(anyOf(actions.key, given.keys), hadEffect)),
);

const readCorrections = compiled((given: Given<{ keys: readonly Key[] }>) =>
  query
    .select({ ...MONEY, corrects: actions.compensatesKey, firstSeq: actions.firstSeq, lastSeq: actions.lastSeq })
    .from(byKey(actions))
    .where(and(anyOf(actions.compensatesKey, given.keys), hadEffect))
    .orderBy(actions.firstSeq),
);

/** For each action that stands as a duplicate, the earlier one that it repeats, if it is not its own. */
async function duplicatesAmong({ workspace }: Caller, keys: readonly Key[]): Promise<Map<Key, Key | null>> {
  const { kind, holds, actionKey, relatedKey } = findings;
  const found = await storeOf(workspace)
    .select({ actionKey, relatedKey })
    .from(findings)
    .where(and(eq(kind, "duplicate_effect"), eq(holds, true), or(anyOf(actionKey, keys), anyOf(relatedKey, keys))))
    .orderBy(actionKey);
  return new Map(found.map((one) => [one.actionKey, one.relatedKey]));
}

/** A correction of the first of two twins goes to the case of the second, unless the first is a case itself. */
async function correctionsOf(
  caller: Caller,
  catalogue: Catalogue,
  keys: readonly Key[],
  twins: Key[],
): Promise<Map<Key, Booked["corrections"]>> {
  const byOwner = new Map<Key, Booked["corrections"]>();
  const rows = await readCorrections(storeOf(caller.workspace), { keys: [...keys, ...twins] });
  if (rows.length === 0) return byOwner;
  const duplicates = await duplicatesAmong(
    caller,
    rows.flatMap(({ corrects }) => corrects ?? []),
  );
  for (const row of rows) {
    const { key, corrects, firstSeq, lastSeq, effectAt } = row;
    const amount = moneyOf(row.minor, row.currency);
    const isMoneyIn = accountOf(catalogue, row) === undefined;
    if (!corrects || !amount || amount.minor <= 0 || !isMoneyIn || !(effectAt || row.state === "reversed")) continue;
    const twin = duplicates.has(corrects) ? undefined : [...duplicates].find(([, related]) => related === corrects);
    const [at, reference] = [(effectAt ?? row.at).getTime(), row.reference ?? undefined];
    addTo(byOwner, twin?.[0] ?? corrects, {
      key,
      amount,
      at,
      reference,
      standing: effectAt !== null,
      firstSeq,
      lastSeq,
    });
  }
  return byOwner;
}

export const paymentsOf = ({ action }: LoadedAction): Payment[] =>
  action.effects.flatMap((effect) => {
    const { reference, amount, at } = effect;
    return amount ? { reference, amount, at: Date.parse(at), returnedAt: returnOf(effect) } : [];
  });

/** The outcomes of an action's duplicate, without those that were taken back. */
function rulingsIn(events: readonly LoggedEvent[]): Ruling[] {
  const work = events.filter(ofType("finding.resolved", "finding.reopened")).map(({ envelope }) => envelope);
  const rulings: Ruling[] = [];
  for (const event of work.sort((a, b) => a.seq - b.seq)) {
    const { kind, amount } = event.data.finding;
    if (kind !== "duplicate_effect") continue;
    if (event.event_type === "finding.reopened") rulings.pop();
    else {
      const { outcome, outcome_minor: minor } = event.data;
      rulings.push({ seq: event.seq, outcome, minor, excess: amount?.minor ?? 0 });
    }
  }
  return rulings;
}

/** The dealings of those of these actions that the books follow. Give it a few thousand at most. */
export async function dealingsOf(
  caller: Caller,
  catalogue: Catalogue,
  keys: readonly Key[],
): Promise<Map<Key, Booked>> {
  const rows = await readActions(storeOf(caller.workspace), { keys });
  const duplicates = await duplicatesAmong(caller, keys);
  const twins = [...duplicates.values()].flatMap((related) => related ?? []);
  const corrections = await correctionsOf(caller, catalogue, keys, twins);

  const booked = new Map<Key, Booked>();
  const toFold: Key[] = [];
  for (const row of rows) {
    const { key, effectAt, isPlain } = row;
    const account = accountOf(catalogue, row);
    if (account === undefined && !duplicates.has(key)) continue;
    const amount = moneyOf(row.minor, row.currency);
    booked.set(key, {
      kind: row.kind ?? "uncatalogued",
      account: account ?? DEFAULT_ACCOUNT,
      isMoneyOut: account !== undefined,
      isTwin: Boolean(duplicates.get(key)),
      payments: amount && effectAt ? [{ amount, at: effectAt.getTime(), reference: row.reference ?? undefined }] : [],
      corrections: corrections.get(key) ?? [],
      rulings: [],
    });
    if (!isPlain || duplicates.has(key)) toFold.push(key);
  }
  for (const [batch] of inBatches(toFold, FOLD_ACTIONS)) {
    for (const loaded of await loadActions(caller, batch, { details: false })) {
      const dealings = booked.get(loaded.action.key);
      if (dealings) Object.assign(dealings, { payments: paymentsOf(loaded), rulings: rulingsIn(loaded.events) });
    }
  }
  return booked;
}
