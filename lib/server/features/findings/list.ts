import type { Fragment } from "postgres";
import { sql } from "@/db/client";
import { valueAt } from "@/lib/domain/collections";
import type { Key } from "@/lib/domain/envelope";
import { type FindingStatus, type FindingText, findingText, type Outcome } from "@/lib/domain/finding-text";
import { moneyOf } from "@/lib/domain/money";
import type { Spike } from "@/lib/domain/volume";
import { toolName } from "@/lib/domain/words";
import { authorize, type Caller } from "@/lib/server/platform/caller";
import { notFound } from "@/lib/server/platform/errors";
import type { Paging } from "@/lib/server/platform/paging";
import type { FindingKind, Money, Page } from "@/sdk/src/contract";
import { type FindingFilter, hasRun, isFinanceCase, matchingFindings, putsMoneyAtRisk } from "./filter";
import { newestFirst, toPage } from "./paging";
import { type Subject, type SubjectRow, subjectColumns, subjectsByKey, toSubject } from "./subject";

export interface FindingView extends FindingText {
  id: Key;
  kind: FindingKind;
  status: FindingStatus;
  at: string;
  amount: Money | null;
  /** Its action in a line, or for a spike its tool. */
  about: string;
  action: Subject;
  /** The earlier action, when it spans two. */
  related: Subject | null;
  spike: Spike | null;
  ownerId: string | null;
  withFinance: boolean;
  /** The last resolution. It stays on a finding that opened again because its amount grew. */
  resolution: { outcome: Outcome; amount: Money | null; at: string } | null;
}

interface FindingRow extends SubjectRow, Pick<FindingView, "kind" | "status" | "spike" | "ownerId" | "withFinance"> {
  key: Key;
  at: Date;
  relatedKey: Key | null;
  amountMinor: number | null;
  currency: string | null;
  ran: boolean;
  outcome: Outcome | null;
  outcomeMinor: number | null;
  resolvedAt: Date | null;
}

const selectFindings = (rest: Fragment): Promise<FindingRow[]> => sql()<FindingRow[]>`
  select f.key, f.kind, f.status, f.at, f.related_key, f.amount_minor, f.currency, f.spike, f.owner_id, f.outcome,
    f.outcome_minor, f.resolved_at, ${isFinanceCase()} as with_finance, ${hasRun()} as ran,
    ${subjectColumns()}
  ${rest}`;

async function toViews(caller: Caller, rows: FindingRow[]): Promise<FindingView[]> {
  const relatedKeys = rows.flatMap((row) => row.relatedKey ?? []);
  const related = await subjectsByKey(caller.workspace.id, relatedKeys);
  return rows.map((row) => {
    const { key, kind, status, spike, ownerId, withFinance, outcome, resolvedAt } = row;
    const amount = moneyOf(row.amountMinor, row.currency);
    const action = toSubject(row);
    return {
      ...findingText({ ...row, amount }),
      id: key,
      kind,
      status,
      at: row.at.toISOString(),
      amount,
      about: spike ? `A busy hour of ${toolName(action)}` : action.label,
      action,
      related: valueAt(related, row.relatedKey) ?? null,
      spike,
      ownerId,
      withFinance,
      resolution: outcome &&
        resolvedAt && { outcome, amount: moneyOf(row.outcomeMinor, row.currency), at: resolvedAt.toISOString() },
    };
  });
}

export async function listFindings(
  caller: Caller,
  filter: FindingFilter = {},
  paging: Paging = {},
): Promise<Page<FindingView>> {
  authorize(caller, "log:read");
  const db = sql();
  const rows = await selectFindings(
    db`${matchingFindings(caller, filter)} ${newestFirst(db`f.at`, db`f.key`, paging)}`,
  );
  const page = toPage(rows, paging);
  return { ...page, items: await toViews(caller, page.items) };
}

export const isFindingId = (id: string): boolean => /^[\w-]{1,64}$/.test(id);

export async function getFinding(caller: Caller, id: string): Promise<FindingView> {
  authorize(caller, "log:read");
  const rows = isFindingId(id) ? await selectFindings(sql()`${matchingFindings(caller, {})} and f.key = ${id}`) : [];
  const [finding] = await toViews(caller, rows);
  if (!finding) throw notFound("finding");
  return finding;
}

export interface FindingCount {
  status: FindingStatus;
  kind: FindingKind;
  count: number;
}

export async function countFindings(caller: Caller, filter: FindingFilter = {}): Promise<FindingCount[]> {
  authorize(caller, "log:read");
  return sql()<FindingCount[]>`select f.status, f.kind, count(*) ${matchingFindings(caller, filter)} group by 1, 2`;
}

/** By currency, largest first. An action with several open findings counts once, with the largest of their amounts. */
export async function moneyAtRisk(
  caller: Caller,
  filter: FindingFilter = {},
): Promise<(Money & { actions: number })[]> {
  authorize(caller, "log:read");
  return sql()<(Money & { actions: number })[]>`
    select currency, sum(minor)::float8 as minor, count(*) as actions
    from (
      select f.currency, max(abs(f.amount_minor)) as minor
      ${matchingFindings(caller, { ...filter, status: "open" })} and ${putsMoneyAtRisk()}
      group by f.action_key, f.currency
    ) by_action
    group by currency order by minor desc, currency`;
}
