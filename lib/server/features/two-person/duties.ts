import { type Sql, sql } from "@/db/client";
import { DAY_MS } from "@/lib/domain/durations";
import { addMs, type Envelope, type Time } from "@/lib/domain/envelope";
import { change, staffEvent } from "@/lib/server/core/write/change";
import { authorize, type Caller } from "@/lib/server/platform/caller";
import { currentTime } from "@/lib/server/platform/clock";
import { Refusal } from "@/lib/server/platform/errors";
import { keysOf, newId } from "@/lib/server/platform/keys";
import type { JsonObject } from "@/sdk/src/contract";
import { checkedReason } from "../privacy/reason";
import { staffEnvelopes } from "../proof/staff-events";

/** The changes that one person may not make alone in the browser, and the command that makes each. */
const COMMANDS = {
  erasure: "deedbook erase",
  retention: "deedbook retention set",
  hold_release: "deedbook retention release",
  self_grant: "deedbook user add",
} as const;
export type ChangeKind = keyof typeof COMMANDS;

const WAITS_MS = 3 * DAY_MS;

export interface ChangeRequest {
  kind: ChangeKind;
  /** What will happen, as the second person reads it. It is sealed in the log, so it must name no customer. */
  summary: string;
  params: JsonObject;
  reason: string;
  /** The customer that it concerns. Kept with the reason, where erasure reaches it. */
  who?: string;
}

export interface PendingChange extends Pick<ChangeRequest, "kind" | "summary" | "params"> {
  id: string;
  envelope: Envelope;
  requestedBy: string;
  expiresAt: Time;
}

export async function hasSecondAdmin(caller: Caller, db: Sql = sql()): Promise<boolean> {
  const others = await db`
    select from members
    where workspace_id = ${caller.workspace.id} and user_id <> ${caller.id}
      and 'admin' = any(roles) and joined and disabled_at is null
    limit 1`;
  return others.length > 0;
}

/** Logs a request that another admin must confirm. Nothing changes until then. */
export async function requestChange(caller: Caller, request: ChangeRequest): Promise<{ id: string }> {
  authorize(caller, "changes:confirm");
  const { kind, summary, params, who } = request;
  const reason = checkedReason(request.reason);
  const id = newId("chg");
  await change(caller, async (book) => {
    if (!(await hasSecondAdmin(caller, book.tx))) {
      const ways = `Add another admin, or run \`${COMMANDS[kind]}\` on the server, which is logged as the operator's.`;
      throw new Refusal(409, "no_second_admin", `This needs a second person, and you are the only admin. ${ways}`);
    }
    const fields = { data: { request_id: id, kind, summary, params } };
    const draft = staffEvent(caller, "change.requested", fields, { reason, data: who ? { who } : undefined });
    const { detail = {} } = draft;
    if (who) detail.masked_keys = [...(detail.masked_keys ?? []), keysOf(caller.workspace).search(who)];
    book.append(draft);
  });
  return { id };
}

/** The requests that are neither decided nor expired, oldest first. */
export async function pendingChanges(caller: Caller, db: Sql = sql()): Promise<PendingChange[]> {
  authorize(caller, "changes:confirm");
  const pending = new Map<string, PendingChange>();
  for (const envelope of await staffEnvelopes(caller.workspace, ["change.requested", "change.decided"], db)) {
    const { request_id: id, kind, summary } = envelope.data;
    const expiresAt = addMs(envelope.recorded_at, WAITS_MS);
    if (envelope.event_type === "change.decided") pending.delete(id);
    else if (expiresAt > currentTime()) {
      const { params } = envelope.data;
      pending.set(id, { id, kind, summary, params, envelope, expiresAt, requestedBy: envelope.by ?? "" });
    }
  }
  return [...pending.values()];
}

/** For what only the command line, or a confirmed request, may do. */
export function refuseUnlessOperator(caller: Caller): void {
  if (caller.kind === "operator") return;
  throw new Refusal(
    403,
    "second_person_needed",
    "Another admin must confirm this. Ask for it under Settings, Privacy.",
  );
}

export const staleRequest = (why: string): Refusal =>
  new Refusal(409, "request_stale", `${why} Decline it, and ask again if need be.`);
