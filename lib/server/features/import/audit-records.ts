import { desc } from "drizzle-orm";
import { anyOf } from "@/db/queries";
import { details } from "@/db/schema/log";
import { storeOf } from "@/db/store";
import type { Detail } from "@/lib/domain/envelope";
import { recordEvents } from "@/lib/server/core/record/record";
import type { Caller, Workspace } from "@/lib/server/platform/caller";
import { linksOf, nameActions } from "@/lib/sources/audit-record";
import type { IngestReply, ReportedEvent } from "@/sdk/src/contract";
import { allMentions } from "../search/find";

/** The action that each link was first stored under. An approval may be in one day's file and its execution in the next. */
async function storedLinks(workspace: Workspace, links: readonly string[]): Promise<Map<string, string>> {
  const seqs = (await allMentions(workspace, links)).map((mention) => mention.seq);
  const rows = await storeOf(workspace)
    .select({ body: details.body })
    .from(details)
    .where(anyOf(details.seq, seqs))
    .orderBy(desc(details.seq));
  const stored = rows.map(({ body }): Detail => JSON.parse(body));
  return new Map(
    stored.flatMap(({ action_id, ...ids }) =>
      action_id ? linksOf(ids).map((link) => [link, action_id] as const) : [],
    ),
  );
}

export async function recordAuditRecords(caller: Caller, events: readonly ReportedEvent[]): Promise<IngestReply> {
  nameActions(events, await storedLinks(caller.workspace, [...new Set(events.flatMap(linksOf))]));
  return recordEvents(caller, events, { history: true });
}
