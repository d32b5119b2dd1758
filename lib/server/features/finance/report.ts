import type { Fragment } from "postgres";
import { sql } from "@/db/client";
import { DAY_MS } from "@/lib/domain/durations";
import { REFUND_KIND } from "@/lib/domain/matching/model";
import { compareText } from "@/lib/domain/order";
import { isDay, spanOfDays, UTC } from "@/lib/domain/zones";
import { authorize, type Caller } from "@/lib/server/platform/caller";
import type { CsvColumns } from "@/lib/server/platform/csv";
import { invalid } from "@/lib/server/platform/errors";
import type { RefusalCode } from "@/sdk/src/contract";
import { zoneNamed } from "./statement-file";

const MEASURES = [
  "refunded",
  "duplicated",
  "recovered",
  "written_off",
  "closed_otherwise",
  "still_open",
  "repeats_prevented",
  "denied",
] as const;
export type Measure = (typeof MEASURES)[number];

/** One currency's month. `count` is of refunds, cases or actions, as the measure has it. */
export type ReportRow = { currency: string } & Record<Measure, { minor: number; count: number }>;

export interface MonthReport {
  month: string;
  from: string;
  to: string;
  timeZone: string;
  rows: ReportRow[];
}

interface Sum {
  measure: Measure;
  currency: string;
  minor: number;
  count: number;
}

/** Refusals of a call that, had it gone through, could have paid a second time. */
const REPEAT_CODES: RefusalCode[] = [
  "already_completed",
  "attempt_in_progress",
  "check_status_first",
  "review_required",
];

type During = (time: Fragment) => Fragment;

const refunded = ({ workspace }: Caller, during: During): Promise<Sum[]> => sql()<Sum[]>`
  select 'refunded' as measure, paid_currency as currency, sum(paid_minor)::bigint as minor, sum(standing_effects) as count
  from actions
  where workspace_id = ${workspace.id} and kind = ${REFUND_KIND} and ${during(sql()`effect_at`)} and paid_currency is not null
  group by 2`;

/** Splits each case's excess into parts that add up to it. A case that grew after it was closed is open for the rest. */
const duplicated = ({ workspace }: Caller, during: During): Promise<Sum[]> => sql()<Sum[]>`
  with cases as (
    select currency, outcome, coalesce(outcome_minor, 0) as named,
      case when outcome is null or outcome = 'not_a_fault' then 0 else resolved_minor end as closed,
      case when status = 'open' then amount_minor - coalesce(resolved_minor, 0) else 0 end as open
    from findings
    where workspace_id = ${workspace.id} and kind = 'duplicate_effect' and currency is not null and ${during(sql()`at`)}
  )
  select measure, currency, sum(minor)::bigint as minor, count(*)
  from cases, lateral (values
    ('duplicated', closed + open),
    ('recovered', case when outcome = 'recovered' then named end),
    ('written_off', case outcome when 'recovered' then closed - named when 'written_off' then named end),
    ('closed_otherwise', case outcome when 'handled' then closed when 'written_off' then closed - named end),
    ('still_open', open)
  ) as parts (measure, minor)
  where minor <> 0 group by 1, 2`;

/** Each action counts once, however often it was refused, and a repeat only if the refund was in fact paid. */
const prevented = ({ workspace }: Caller, during: During): Promise<Sum[]> => sql()<Sum[]>`
  with stopped as (
    select a.currency, a.amount_minor, case
      when a.standing_effects = 1 and exists (
        select from events e where e.action_key = a.key and e.workspace_id + 0 = a.workspace_id and e.source = 'gate'
          and e.event_type = 'tool.attempt.refused' and e.envelope::json->>'code' = any(${REPEAT_CODES})
      ) then 'repeats_prevented'
      when a.state in ('denied', 'expired') and exists (
        select from events e where e.action_key = a.key and e.workspace_id + 0 = a.workspace_id and e.source = 'gate'
          and e.event_type = 'policy.decided' and e.envelope::json->>'cause' = 'twin'
      ) then 'repeats_prevented'
      when a.state = 'denied' then 'denied' end as measure
    from actions a
    where a.workspace_id = ${workspace.id} and a.kind = ${REFUND_KIND} and a.gated and a.currency is not null
      and (a.refusals > 0 or a.state in ('denied', 'expired')) and ${during(sql()`a.at`)}
  )
  select measure, currency, sum(amount_minor)::bigint as minor, count(*) from stopped
  where measure is not null group by 1, 2`;

/** `month` is like `2026-07`. */
export async function monthReport(caller: Caller, month: string, timeZone = UTC.name): Promise<MonthReport> {
  authorize(caller, "finance:read");
  const from = `${month}-01`;
  if (!isDay(from) || month < "1990" || month > "2099")
    throw invalid(`"${month}" is not a month. Write it like 2026-07.`);
  const zone = zoneNamed(timeZone);
  const to = UTC.dayOf(new Date(from).setUTCMonth(new Date(from).getUTCMonth() + 1) - DAY_MS);
  const { start, end } = spanOfDays(from, to, zone);
  const during: During = (time) => sql()`${time} >= ${new Date(start)} and ${time} < ${new Date(end)}`;

  const sums = (await Promise.all([refunded, duplicated, prevented].map((query) => query(caller, during)))).flat();
  const rows = [...new Set(sums.map(({ currency }) => currency))].sort(compareText).map((currency) => {
    const measured = MEASURES.map((measure) => {
      const { minor = 0, count = 0 } = sums.find((sum) => sum.currency === currency && sum.measure === measure) ?? {};
      return [measure, { minor, count }];
    });
    return { currency, ...Object.fromEntries(measured) } as ReportRow;
  });
  return { month, from, to, timeZone: zone.name, rows };
}

/** The month of the latest statement, or else this one. */
export async function usualMonth(caller: Caller): Promise<{ month: string; timeZone: string }> {
  authorize(caller, "finance:read");
  const [latest] = await sql()<{ month: string; timeZone: string }[]>`
    select to_char(to_day, 'YYYY-MM') as month, time_zone from statement_runs
    where workspace_id = ${caller.workspace.id} and not draft order by run_at desc limit 1`;
  return latest ?? { month: UTC.dayOf(Date.now()).slice(0, 7), timeZone: UTC.name };
}

export function reportColumns({ month, timeZone }: MonthReport): CsvColumns<ReportRow> {
  const columns: CsvColumns<ReportRow> = {
    month: () => month,
    time_zone: () => timeZone,
    currency: (row) => row.currency,
  };
  for (const measure of MEASURES) {
    columns[measure] = (row) => ({ minor: row[measure].minor, currency: row.currency });
    columns[`${measure}_count`] = (row) => row[measure].count;
  }
  return columns;
}
