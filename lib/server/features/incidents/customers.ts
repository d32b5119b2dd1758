import { and, count, desc, lt, max, min, sql } from "drizzle-orm";
import { z } from "zod";
import { query } from "@/db/queries";
import { actions } from "@/db/schema/read";
import { compiledByShape, oneOf, type Shape } from "@/db/shapes";
import { byKey, plannedAfresh } from "@/db/store";
import { groupedBy, inBatches } from "@/lib/domain/collections";
import type { Key } from "@/lib/domain/envelope";
import { CUSTOMER_STANDINGS, type CustomerStanding } from "@/lib/domain/incidents/model";
import { moneyOf } from "@/lib/domain/money";
import { shownId } from "@/lib/domain/shown-id";
import { countedCurrency, countedMinor } from "@/lib/server/core/limits/counted";
import { authorize, type Caller, type Workspace } from "@/lib/server/platform/caller";
import { Refusal } from "@/lib/server/platform/errors";
import { numberIn, type Paging, rowsToRead, toPage } from "@/lib/server/platform/paging";
import type { Money, Page } from "@/sdk/src/contract";
import { ITS_CUSTOMER } from "../findings/subject";
import { type Among, MOST_AT_ONCE } from "./members";
import {
  actionMark,
  actionStanding,
  customersIn,
  FIRST_COLUMN,
  isMember,
  isOfCustomers,
  marksAction,
  type Scoped,
  type Values,
  valuesOf,
} from "./standings";

export const customerFilterSchema = z.object({ standing: z.enum(CUSTOMER_STANDINGS).optional() });
export type CustomerFilter = z.output<typeof customerFilterSchema>;

export interface Customer {
  key: Key;
  /** Its alias, once the customer is erased. */
  id: string;
  erased: boolean;
  tenantId: string | null;
  standing: CustomerStanding;
  /** They were told, and a later action has reached them since. */
  toldEarlier: boolean;
  actions: number;
  open: number;
  amounts: Money[];
  first: string;
  last: string;
  /** What their latest action did. */
  latest: { actionId: string; label: string };
}

const readRanking = compiledByShape(
  (given: Shape<Values & CustomerFilter & Among & { rows: number; skip: number }>) => {
    const customers = customersIn(given, given.keys);
    const { key, standing, step, lastSeq } = customers;
    return query
      .select({ key, standing, step })
      .from(customers)
      .where(and(oneOf(standing, given.standing), given.seen && lt(lastSeq, given.seen)))
      .orderBy(desc(customers.actions), desc(lastSeq))
      .limit(given.rows)
      .offset(given.skip);
  },
);

type Ranked = Awaited<ReturnType<typeof readRanking>>[number];

const ofLatest = <Value>(value: unknown) => sql<Value>`(array_agg(${value} order by ${actions.at} desc))[1]`;

const readDealings = compiledByShape((given: Shape<Values & { keys: Key[] }>) =>
  query
    .select({
      key: ITS_CUSTOMER.customerKey,
      id: sql<string | null>`max(${ITS_CUSTOMER.customerId})`,
      tenantId: max(actions.tenantId),
      currency: countedCurrency,
      actions: count(),
      open: sql<number>`(count(*) filter (where ${actionStanding} = 'open'))::int`,
      minor: sql<number | null>`(sum(${countedMinor}) filter (where ${actions.state} <> 'reversed'))::float8`,
      first: min(actions.at),
      last: max(actions.at),
      actionKey: ofLatest<Key>(actions.key),
      actionId: ofLatest<string | null>(actions.actionId),
      label: ofLatest<string>(
        sql`coalesce(${actions.consequence}, concat_ws('.', ${actions.tool}, ${actions.operation}))`,
      ),
    })
    .from(byKey(actions))
    .leftJoin(actionMark, marksAction(given))
    .where(and(isOfCustomers(given.keys), isMember(given)))
    .groupBy(FIRST_COLUMN, countedCurrency),
);

async function withDealings(workspace: Workspace, values: Values, ranked: Ranked[]): Promise<Customer[]> {
  if (ranked.length === 0) return [];
  const rows = await readDealings(plannedAfresh(workspace), { ...values, keys: ranked.map(({ key }) => key) });
  const byCustomer = groupedBy(rows, ({ key }) => key);
  return ranked.flatMap(({ key, standing, step }) => {
    const parts = byCustomer.get(key)?.sort((a, b) => Number(b.last) - Number(a.last)) ?? [];
    const [latest] = parts;
    if (!latest) return [];
    const id = parts.find((part) => part.id)?.id;
    return {
      ...{ key, id: shownId(id, key), erased: !id, tenantId: latest.tenantId, standing },
      toldEarlier: step !== null && standing !== "told",
      actions: parts.reduce((sum, part) => sum + part.actions, 0),
      open: parts.reduce((sum, part) => sum + part.open, 0),
      amounts: parts.flatMap(({ minor, currency }) => moneyOf(minor, currency) ?? []),
      first: new Date(Math.min(...parts.map(({ first }) => Number(first)))).toISOString(),
      last: new Date(Number(latest.last)).toISOString(),
      latest: { actionId: shownId(latest.actionId, latest.actionKey), label: latest.label },
    };
  });
}

/** An incident's customers, those with the most actions first. */
export async function listCustomers(
  caller: Caller,
  incident: Scoped,
  { standing }: CustomerFilter = {},
  paging: Paging = {},
): Promise<Page<Customer>> {
  authorize(caller, "log:read");
  const { workspace } = caller;
  const values = await valuesOf(workspace, incident);
  const [skip, rows] = [numberIn(paging) ?? 0, rowsToRead(paging)];
  const ranked = await readRanking(plannedAfresh(workspace), { ...values, standing, skip, rows });
  const page = toPage(ranked, paging, () => `${skip + rows - 1}`);
  return { ...page, items: await withDealings(workspace, values, page.items) };
}

/** One more than `MOST_AT_ONCE`, if there are more. */
export async function rankCustomers(
  { workspace }: Caller,
  incident: Scoped,
  { standing }: CustomerFilter = {},
  among: Among = {},
): Promise<Ranked[]> {
  const values = { ...(await valuesOf(workspace, incident)), standing, ...among };
  return readRanking(plannedAfresh(workspace), { ...values, skip: 0, rows: MOST_AT_ONCE + 1 });
}

const CUSTOMERS_A_BATCH = 250;

/** All of them, ranked once and then read a batch at a time. */
export async function allCustomers(
  caller: Caller,
  incident: Scoped,
): Promise<{ count: number; batches: AsyncIterable<Customer[]> }> {
  authorize(caller, "log:read");
  const ranked = await rankCustomers(caller, incident);
  if (ranked.length > MOST_AT_ONCE) {
    throw new Refusal(413, "too_large", "This incident has too many customers for one file. Split it by period.");
  }
  async function* batches(): AsyncGenerator<Customer[]> {
    const values = await valuesOf(caller.workspace, incident);
    for (const [batch] of inBatches(ranked, CUSTOMERS_A_BATCH))
      yield await withDealings(caller.workspace, values, batch);
  }
  return { count: ranked.length, batches: batches() };
}
