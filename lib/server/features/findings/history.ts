import { desc, eq, sql } from "drizzle-orm";
import { query } from "@/db/queries";
import { findings } from "@/db/schema/findings";
import { events } from "@/db/schema/log";
import { storeOf } from "@/db/store";
import type { Envelope } from "@/lib/domain/envelope";
import { ofType } from "@/lib/domain/envelope";
import { OUTCOME_LABELS } from "@/lib/domain/finding-text";
import { formatMoney, moneyOf } from "@/lib/domain/money";
import { detailOf } from "@/lib/server/core/log/bounded";
import { toLoggedEvent } from "@/lib/server/core/log/read";
import { FINDING_WORK, type FindingWork } from "@/lib/server/core/write/work-rows";
import { authorize, type Caller } from "@/lib/server/platform/caller";
import { staffNames } from "../access/roster";
import type { FindingView } from "./list";

export interface HistoryEntry {
  seq: number;
  at: string;
  who: string;
  did: string;
  note?: string;
  /** It had a note, which erasure or retention has removed. */
  noteGone: boolean;
}

function describe(
  envelope: Envelope<FindingWork>,
  isRepeat: boolean,
  finding: FindingView,
  names: Map<string, string>,
): string {
  switch (envelope.event_type) {
    case "finding.resolved": {
      const { outcome, outcome_minor = null } = envelope.data;
      const amount = moneyOf(outcome_minor, finding.amount?.currency ?? null);
      return `resolved it${isRepeat ? " anew" : ""}: ${OUTCOME_LABELS[outcome].toLowerCase()}${amount ? `, ${formatMoney(amount)}` : ""}`;
    }
    case "finding.reopened":
      return "took back the outcome";
    case "finding.referred":
      return "sent it to finance";
    case "finding.noted":
      return "added a note";
    case "finding.assigned": {
      const { owner_id } = envelope.data;
      if (!owner_id) return "removed its owner";
      return owner_id === envelope.by ? "took it on" : `gave it to ${names.get(owner_id) ?? owner_id}`;
    }
  }
}

const MOST_ENTRIES = 500;

/** What people did about a finding, oldest first: the latest `MOST_ENTRIES` steps. */
export async function findingHistory(caller: Caller, finding: FindingView): Promise<HistoryEntry[]> {
  authorize(caller, "log:read");
  const detail = detailOf(events.seq);
  const workSeqs = query
    .select({ seq: sql`unnest(${findings.workSeqs})` })
    .from(findings)
    .where(eq(findings.key, finding.id));
  const rows = await storeOf(caller.workspace)
    .select({ envelope: events.envelope, body: detail.body })
    .from(events)
    .leftJoinLateral(detail, sql`true`)
    .where(sql`${events.seq} = any(array${workSeqs})`)
    .orderBy(desc(events.seq))
    .limit(MOST_ENTRIES);
  const work = rows
    .reverse()
    .map(toLoggedEvent)
    .filter(ofType(...FINDING_WORK));
  const ids = work.flatMap(({ envelope }) => [
    envelope.by,
    envelope.event_type === "finding.assigned" ? envelope.data.owner_id : undefined,
  ]);
  const names = await staffNames(caller.workspace, ids);
  const firstResolution = work.find(ofType("finding.resolved"));
  return work.map(({ envelope, detail }) => ({
    seq: envelope.seq,
    at: envelope.recorded_at,
    who: names.get(envelope.by ?? "") ?? "Someone",
    did: describe(envelope, envelope.seq !== firstResolution?.envelope.seq, finding, names),
    note: detail?.reason,
    noteGone: detail === null && envelope.detail_digest !== undefined,
  }));
}
