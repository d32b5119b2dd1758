import { and, asc, count, desc, eq, sql } from "drizzle-orm";
import type { SelectResultFields } from "drizzle-orm/query-builders/select.types";
import { compiled, type Given, query } from "@/db/queries";
import { findings } from "@/db/schema/findings";
import { actions } from "@/db/schema/read";
import { compiledByShape, type Shape } from "@/db/shapes";
import { byKey, storeOf } from "@/db/store";
import type { Key } from "@/lib/domain/envelope";
import {
  FINDING_TITLES,
  type FindingStatus,
  type FindingText,
  findingText,
  type Outcome,
} from "@/lib/domain/finding-text";
import { moneyOf } from "@/lib/domain/money";
import { type Regression, releaseName } from "@/lib/domain/releases";
import type { Spike } from "@/lib/domain/volume";
import { toolName } from "@/lib/domain/words";
import { authorize, type Caller } from "@/lib/server/platform/caller";
import { notFound } from "@/lib/server/platform/errors";
import { toPage } from "@/lib/server/platform/paging";
import {
  byFigure,
  byText,
  ordering,
  type SortedPaging,
  type SortedPlace,
  type Sorts,
  sortedCursor,
  sortedPlace,
} from "@/lib/server/platform/sorting";
import { FINDING_KINDS, type FindingKind, type Money, type Page } from "@/sdk/src/contract";
import {
  blocksAction,
  type FindingFilter,
  type FindingValues,
  findingValues,
  hasRun,
  isFinanceCase,
  matchingFindings,
} from "./filter";
import { ITS_CUSTOMER, releaseOf, SUBJECT, type Subject, subjectsByKey, toSubject } from "./subject";

export interface FindingView extends FindingText {
  id: Key;
  kind: FindingKind;
  status: FindingStatus;
  at: string;
  amount: Money | null;
  /** Its action in a line, or the tool or version that it is about. */
  about: string;
  action: Subject;
  actionKey: Key;
  /** The earlier action, when it spans two. */
  related: Subject | null;
  spike: Spike | null;
  regression: Regression | null;
  ownerId: string | null;
  withFinance: boolean;
  /** Its action went through the gate, and stays blocked until someone learns its outcome. */
  blocksAction: boolean;
  /** Changes with its amount and its resolution. */
  version: string;
  /** The last resolution. It stays on a finding that opened again because its amount grew. */
  resolution: { outcome: Outcome; amount: Money | null; at: string } | null;
}

const FINDING = {
  ...SUBJECT,
  key: findings.key,
  kind: findings.kind,
  status: findings.status,
  at: findings.at,
  relatedKey: findings.relatedKey,
  amountMinor: findings.amountMinor,
  currency: findings.currency,
  spike: findings.spike,
  verdict: findings.verdict,
  exceeded: findings.exceeded,
  regression: findings.regression,
  ownerId: findings.ownerId,
  outcome: findings.outcome,
  outcomeMinor: findings.outcomeMinor,
  resolvedAt: findings.resolvedAt,
  withFinance: isFinanceCase,
  ran: hasRun,
  holds: findings.holds,
  blocksAction,
};
type FindingRow = SelectResultFields<typeof FINDING>;

const isItsAction = eq(actions.key, findings.actionKey);

type Versioned = Pick<FindingRow, "amountMinor" | "outcome" | "outcomeMinor" | "resolvedAt">;

export const versionOfFinding = ({ amountMinor, outcome, outcomeMinor, resolvedAt }: Versioned): string =>
  [amountMinor, resolvedAt?.getTime(), outcome, outcomeMinor].map((part) => part ?? 0).join(".");

async function toViews(caller: Caller, rows: FindingRow[]): Promise<FindingView[]> {
  const relatedKeys = rows.flatMap((row) => row.relatedKey ?? []);
  const related = await subjectsByKey(caller.workspace.id, relatedKeys);
  return rows.map((row) => {
    const { key, kind, status, spike, regression, ownerId, withFinance, outcome, resolvedAt } = row;
    const amount = moneyOf(row.amountMinor, row.currency);
    const action = toSubject(row);
    const { title, happened, matters, next } = findingText({ ...row, amount });
    return {
      title,
      happened,
      matters,
      next,
      id: key,
      kind,
      status,
      at: row.at.toISOString(),
      amount,
      about: spike ? `A busy hour of ${toolName(action)}` : regression ? releaseName(regression) : action.label,
      action,
      actionKey: row.actionKey,
      related: (row.relatedKey && related.get(row.relatedKey)) ?? null,
      spike,
      regression,
      ownerId,
      withFinance,
      blocksAction: row.blocksAction,
      version: versionOfFinding(row),
      resolution: outcome &&
        resolvedAt && { outcome, amount: moneyOf(row.outcomeMinor, row.currency), at: resolvedAt.toISOString() },
    };
  });
}

const BY_TITLE = FINDING_KINDS.toSorted((a, b) => FINDING_TITLES[a].localeCompare(FINDING_TITLES[b]));

export const FINDING_SORTS: Sorts = {
  finding: sql`array_position(${sql.raw(`'{${BY_TITLE}}'::text[]`)}, ${findings.kind})`,
  amount: byFigure(findings.amountMinor, findings.currency),
  customer: byText(ITS_CUSTOMER.customerId),
  agent: byText(releaseOf(actions)),
};

const readPage = compiledByShape((given: Shape<FindingValues & SortedPlace>, sort: string | undefined) => {
  const { isPast, order, sortValue } = ordering(FINDING_SORTS, sort, [findings.at, findings.key], given);
  return query
    .select({ ...FINDING, sortValue })
    .from(findings)
    .innerJoin(byKey(actions), isItsAction)
    .where(and(matchingFindings(given), isPast))
    .orderBy(...order)
    .limit(given.rows);
});

export async function listFindings(
  caller: Caller,
  filter: FindingFilter = {},
  paging: SortedPaging = {},
): Promise<Page<FindingView>> {
  authorize(caller, "log:read");
  const values = { ...(await findingValues(caller, filter)), ...sortedPlace(paging, "key") };
  const rows = await readPage(storeOf(caller.workspace), values, paging.sort);
  const page = toPage(rows, paging, ({ at, key, sortValue }) => sortedCursor(paging.sort, at, key, sortValue));
  return { ...page, items: await toViews(caller, page.items) };
}

export const isFindingId = (id: string): id is Key => /^[\w-]{1,64}$/.test(id);

const readOne = compiled((given: Given<{ key: Key }>) =>
  query.select(FINDING).from(findings).innerJoin(byKey(actions), isItsAction).where(eq(findings.key, given.key)),
);

export async function getFinding(caller: Caller, id: string): Promise<FindingView> {
  authorize(caller, "log:read");
  const [finding] = await toViews(caller, isFindingId(id) ? await readOne(storeOf(caller.workspace), { key: id }) : []);
  if (!finding) throw notFound("finding");
  return finding;
}

export interface FindingCount {
  status: FindingStatus;
  kind: FindingKind;
  count: number;
}

const readCounts = compiledByShape((given: Shape<FindingValues>) =>
  query
    .select({ status: findings.status, kind: findings.kind, count: count() })
    .from(findings)
    .where(matchingFindings(given))
    .groupBy(findings.status, findings.kind),
);

export async function countFindings(caller: Caller, filter: FindingFilter = {}): Promise<FindingCount[]> {
  authorize(caller, "log:read");
  return readCounts(storeOf(caller.workspace), await findingValues(caller, filter));
}

const readMoneyAtRisk = compiledByShape((given: Shape<FindingValues>) => {
  const byAction = query
    .select({ currency: findings.currency, largest: sql`max(abs(${findings.amountMinor}))`.as("largest") })
    .from(findings)
    .where(matchingFindings(given))
    .groupBy(findings.actionKey, findings.currency)
    .as("by_action");
  const minor = sql`sum(${byAction.largest})`.mapWith(Number);
  return query
    .select({ currency: sql`${byAction.currency}`.mapWith(String), minor, actions: count() })
    .from(byAction)
    .groupBy(byAction.currency)
    .orderBy(desc(minor), asc(byAction.currency));
});

/** By currency, largest first. An action with several open findings counts once, with the largest of their amounts. */
export async function moneyAtRisk(
  caller: Caller,
  filter: FindingFilter = {},
): Promise<(Money & { actions: number })[]> {
  authorize(caller, "log:read");
  if (filter.at_risk === false) return [];
  return readMoneyAtRisk(
    storeOf(caller.workspace),
    await findingValues(caller, { ...filter, status: "open", at_risk: true }),
  );
}
