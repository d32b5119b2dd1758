import { sql } from "@/db/client";
import type { Detail } from "@/lib/domain/envelope";
import { recordEvents } from "@/lib/server/core/record/record";
import type { Caller, Workspace } from "@/lib/server/platform/caller";
import { linksOf, nameActions } from "@/lib/sources/audit-record";
import type { IngestReply, ReportedEvent } from "@/sdk/src/contract";
import { allMentions } from "../search/find";
import { arrayLiteral } from "../search/terms";

/** The action that each link was first stored under. An approval may be in one day's file and its execution in the next. */
async function storedLinks(workspace: Workspace, links: readonly string[]): Promise<Map<string, string>> {
  const seqs = (await allMentions(workspace, links)).map((mention) => mention.seq);
  const rows = await sql()<{ body: string }[]>`
    select body from details
    where workspace_id = ${workspace.id} and seq = any(${arrayLiteral(seqs)}::text::bigint[]) order by seq desc`;
  const details = rows.map(({ body }): Detail => JSON.parse(body));
  return new Map(
    details.flatMap(({ action_id, ...ids }) =>
      action_id ? linksOf(ids).map((link) => [link, action_id] as const) : [],
    ),
  );
}

export async function recordAuditRecords(caller: Caller, events: readonly ReportedEvent[]): Promise<IngestReply> {
  nameActions(events, await storedLinks(caller.workspace, [...new Set(events.flatMap(linksOf))]));
  return recordEvents(caller, events);
}
