import { and, desc, lt, sql } from "drizzle-orm";
import { query } from "@/db/queries";
import { events } from "@/db/schema/log";
import { storeOf } from "@/db/store";
import { AUDIT_GROUPS, type AuditGroup, auditSentence, staffIn } from "@/lib/domain/audit";
import { aliasOf, type Envelope, type Key, keyInAlias, type LoggedEvent, type Time } from "@/lib/domain/envelope";
import type { IncidentEventType } from "@/lib/domain/incidents/model";
import { shownId } from "@/lib/domain/shown-id";
import { toLoggedEvent } from "@/lib/server/core/log/read";
import { storedPages } from "@/lib/server/core/log/stored";
import { authorize, type Caller, type Workspace } from "@/lib/server/platform/caller";
import { staffNames } from "../access/roster";
import { traceIds } from "./scope";
import { BY_STAFF } from "./staff-events";

const PAGE = 50;

export interface Activity {
  seq: number;
  at: Time;
  who: string;
  /** Done at the command line, where no second person is asked. */
  byCommand: boolean;
  what: string;
  why: string | null;
  /** The reason was recorded, and has since been erased or has expired. */
  whyRemoved: boolean;
  /** A trace or an action, a conversation, an erasure or an incident that it concerns. */
  about?: { kind: "trace" | "conversation" | "erasure" | "incident"; id: string };
}

function traceIn(envelope: Envelope): Key | undefined {
  const { action_key, trace_key } = envelope;
  const scope = envelope.event_type === "log.exported" ? envelope.data.scope : undefined;
  return scope?.kind === "trace" ? keyInAlias(scope.trace) : (action_key ?? trace_key);
}

/** One more than a page. Each type is read back from its own end of the index, which `= any` on all would not do. */
async function newestOfTypes(workspace: Workspace, types: string[], before: number): Promise<number[]> {
  const ofType = query
    .select({ seq: events.seq })
    .from(events)
    .where(and(BY_STAFF, sql`${events.eventType} = any(array[wanted.type])`, lt(events.seq, before)))
    .orderBy(desc(events.eventType), desc(events.seq))
    .limit(PAGE + 1)
    .as("of_type");
  const rows = await storeOf(workspace)
    .select({ seq: ofType.seq })
    .from(sql`unnest(${sql.param(types)}::text[]) as wanted (type)`)
    .crossJoinLateral(ofType)
    .orderBy(desc(ofType.seq))
    .limit(PAGE + 1);
  return rows.map(({ seq }) => seq);
}

/** A page of these events, in the order given. They must be of types that `AUDIT_GROUPS` lists. */
export async function describeActivity(workspace: Workspace, seqs: number[]): Promise<Activity[]> {
  const page: LoggedEvent[] = [];
  for await (const rows of storedPages(storeOf(workspace), seqs)) page.push(...rows.map(toLoggedEvent));
  page.sort((a, b) => seqs.indexOf(a.envelope.seq) - seqs.indexOf(b.envelope.seq));
  const [names, ids] = await Promise.all([
    staffNames(
      workspace,
      page.flatMap(({ envelope }) => staffIn(envelope)),
      { exact: true },
    ),
    traceIds(
      workspace,
      page.flatMap(({ envelope }) => traceIn(envelope) ?? []),
    ),
  ]);

  function about(envelope: Envelope): Activity["about"] {
    if (envelope.event_type.startsWith("incident.")) {
      return { kind: "incident", id: (envelope as Envelope<IncidentEventType>).data.incident_id };
    }
    const trace = traceIn(envelope);
    if (trace) return { kind: "trace", id: shownId(ids.get(trace), trace) };
    if (envelope.conversation_key) return { kind: "conversation", id: aliasOf(envelope.conversation_key) };
    return envelope.event_type === "data.erased"
      ? { kind: "erasure", id: String(envelope.data?.erasure_id) }
      : undefined;
  }

  return page.map(({ envelope, detail }) => ({
    seq: envelope.seq,
    at: envelope.recorded_at,
    who: names.get(envelope.by ?? "") ?? envelope.by ?? "",
    byCommand: envelope.by === "command",
    what: auditSentence(envelope, names),
    why: detail?.reason ?? null,
    whyRemoved: !detail && envelope.detail_digest !== undefined,
    about: about(envelope),
  }));
}

/** Who revealed, exported or changed what, and why. Newest first, from before the event `before`. */
export async function listActivity(
  caller: Caller,
  { group, before = Number.MAX_SAFE_INTEGER }: { group?: AuditGroup; before?: number } = {},
): Promise<{ items: Activity[]; next?: number }> {
  authorize(caller, "audit:read");
  const { workspace } = caller;
  const types = (group ? [AUDIT_GROUPS[group]] : Object.values(AUDIT_GROUPS)).flatMap((one) => one.types);
  const seqs = await newestOfTypes(workspace, types, before);
  const items = await describeActivity(workspace, seqs.slice(0, PAGE));
  return { items, next: seqs.length > PAGE ? items.at(-1)?.seq : undefined };
}
