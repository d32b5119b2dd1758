import { and, count, eq, exists, gt, gte, inArray, isNotNull, lt, or, type SQL, sql } from "drizzle-orm";
import { anyOf, query } from "@/db/queries";
import { events } from "@/db/schema/log";
import { actions } from "@/db/schema/read";
import { byKey, plannedAfresh } from "@/db/store";
import type { LogEventType } from "@/lib/domain/envelope";
import { MONEY_KINDS } from "@/lib/domain/ledger/accounts";
import type { Span } from "@/lib/domain/zones";
import { envelopeField } from "@/lib/server/core/log/fields";
import type { Caller } from "@/lib/server/platform/caller";
import type { Money, RefusalCode } from "@/sdk/src/contract";

export const STOPS = ["repeats_prevented", "denied"] as const;

/** Money that never left, and so is in no entry. */
export interface Stopped extends Money {
  measure: (typeof STOPS)[number];
  count: number;
}

/** Refusals of a call that, had it gone through, could have paid a second time. */
const REPEAT_CODES: RefusalCode[] = [
  "already_completed",
  "attempt_in_progress",
  "check_status_first",
  "review_required",
];

const gateSaid = (type: LogEventType, condition: SQL): SQL =>
  exists(
    query
      .select({ one: sql`1` })
      .from(byKey(events))
      .where(and(eq(events.actionKey, actions.key), eq(events.source, "gate"), eq(events.eventType, type), condition)),
  );

/** Each action counts once, however often it was refused, and a repeat only if the money was in fact paid. */
export async function stoppedIn({ workspace }: Caller, { start, end }: Span): Promise<Stopped[]> {
  const { kind, gated, state, refusals, standingEffects, at, currency, amountMinor } = actions;
  const neverRan = inArray(state, ["denied", "expired"]);
  const wasRepeat = gateSaid("tool.attempt.refused", inArray(envelopeField("code"), REPEAT_CODES));
  const wasTwin = gateSaid("policy.decided", eq(envelopeField("cause"), "twin"));
  const measure = sql<Stopped["measure"] | null>`case
    when ${standingEffects} = 1 and ${wasRepeat} or ${neverRan} and ${wasTwin} then 'repeats_prevented'
    when ${state} = 'denied' then 'denied' end`;
  const isInSpan = and(gte(at, new Date(start)), lt(at, new Date(end)));
  const rows = await plannedAfresh(workspace)
    .select({ measure, currency, minor: sql`sum(${amountMinor})`.mapWith(Number), count: count() })
    .from(actions)
    .where(and(isInSpan, anyOf(kind, MONEY_KINDS), eq(gated, true), isNotNull(currency), or(gt(refusals, 0), neverRan)))
    .groupBy(sql`1`, currency);
  return rows.flatMap(({ measure, currency, ...sums }) => (measure && currency ? { measure, currency, ...sums } : []));
}
