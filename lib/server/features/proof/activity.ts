import { sql } from "@/db/client";
import { AUDIT_GROUPS, type AuditGroup, auditSentence, staffIn } from "@/lib/domain/audit";
import { aliasOf, type Envelope, type Key, keyInAlias, type Time } from "@/lib/domain/envelope";
import { shownId } from "@/lib/domain/shown-id";
import { toLoggedEvent } from "@/lib/server/core/log/read";
import { authorize, type Caller } from "@/lib/server/platform/caller";
import { staffNames } from "../access/roster";
import { traceIds } from "./scope";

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
  /** A trace or an action, a conversation, or an erasure that it concerns. */
  about?: { kind: "trace" | "conversation" | "erasure"; id: string };
}

function traceIn(envelope: Envelope): Key | undefined {
  const { action_key, trace_key } = envelope;
  const scope = envelope.event_type === "log.exported" ? envelope.data.scope : undefined;
  return scope?.kind === "trace" ? keyInAlias(scope.trace) : (action_key ?? trace_key);
}

/** Who revealed, exported or changed what, and why. Newest first, from before the event `before`. */
export async function listActivity(
  caller: Caller,
  { group, before = Number.MAX_SAFE_INTEGER }: { group?: AuditGroup; before?: number } = {},
): Promise<{ items: Activity[]; next?: number }> {
  authorize(caller, "audit:read");
  const { workspace } = caller;
  const types = (group ? [AUDIT_GROUPS[group]] : Object.values(AUDIT_GROUPS)).flatMap((one) => one.types);
  const rows = await sql()<{ envelope: string; body: string | null }[]>`
    select (select envelope from events where workspace_id = ${workspace.id} and seq = newest.seq) as envelope,
      (select body from details where workspace_id = ${workspace.id} and seq = newest.seq) as body
    from (
      select seq from unnest(${types}::text[]) as wanted (type), lateral (
        select seq from events
        where workspace_id = ${workspace.id} and source = 'person' and event_type = any(array[wanted.type]) and seq < ${before}
        order by event_type desc, seq desc limit ${PAGE + 1}
      ) of_type order by seq desc limit ${PAGE + 1}
    ) newest order by seq desc`;
  const events = rows.slice(0, PAGE).map(toLoggedEvent);
  const [names, ids] = await Promise.all([
    staffNames(
      workspace,
      events.flatMap(({ envelope }) => staffIn(envelope)),
    ),
    traceIds(
      workspace,
      events.flatMap(({ envelope }) => traceIn(envelope) ?? []),
    ),
  ]);

  function about(envelope: Envelope): Activity["about"] {
    const trace = traceIn(envelope);
    if (trace) return { kind: "trace", id: shownId(ids.get(trace), trace) };
    if (envelope.conversation_key) return { kind: "conversation", id: aliasOf(envelope.conversation_key) };
    return envelope.event_type === "data.erased"
      ? { kind: "erasure", id: String(envelope.data?.erasure_id) }
      : undefined;
  }

  const items = events.map(({ envelope, detail }) => ({
    seq: envelope.seq,
    at: envelope.recorded_at,
    who: names.get(envelope.by ?? "") ?? envelope.by ?? "",
    byCommand: envelope.by === "command",
    what: auditSentence(envelope, names),
    why: detail?.reason ?? null,
    whyRemoved: !detail && envelope.detail_digest !== undefined,
    about: about(envelope),
  }));
  return { items, next: rows.length > PAGE ? items.at(-1)?.seq : undefined };
}
