import { type Store, storeOf } from "@/db/store";
import { DAY_MS } from "@/lib/domain/durations";
import { addMs, type Envelope, type Time } from "@/lib/domain/envelope";
import type { ChangeKind } from "@/lib/domain/events/staff";
import { type Book, change, staffEvent } from "@/lib/server/core/write/change";
import { authorize, type Caller } from "@/lib/server/platform/caller";
import { currentTime } from "@/lib/server/platform/clock";
import { Refusal } from "@/lib/server/platform/errors";
import { keysOf, newId } from "@/lib/server/platform/keys";
import type { JsonObject } from "@/sdk/src/contract";
import { hasAdminBesides } from "../access/roster";
import { checkedReason } from "../proof/reason";
import { staffEnvelopes } from "../proof/staff-events";
import type { Kind } from "./kind";

const WAITS_MS = 3 * DAY_MS;

interface ChangeRequest<Params> {
  /** What will happen, as the second person reads it. It is sealed in the log, so it must name no customer. */
  summary: string;
  params: Params;
  reason: string;
  /** The customer that it concerns. Kept with the reason, where erasure reaches it. */
  who?: string;
}

export interface PendingChange {
  id: string;
  kind: ChangeKind;
  summary: string;
  params: JsonObject;
  envelope: Envelope<"change.requested">;
  requestedBy: string;
  expiresAt: Time;
}

export const hasSecondAdmin = (caller: Caller, store: Store = storeOf(caller.workspace)): Promise<boolean> =>
  hasAdminBesides(store, caller.id);

/** As `requestChange`, within a change that is already open. */
export async function fileRequest<Params extends JsonObject>(
  book: Book,
  caller: Caller,
  kind: Kind<Params>,
  { summary, params, reason, who }: ChangeRequest<Params>,
): Promise<{ id: string }> {
  authorize(caller, "changes:confirm");
  const words = { reason: checkedReason(reason), data: who ? { who } : undefined };
  if (!(await hasSecondAdmin(caller, book.store))) {
    const ways = `Add another admin, or run \`${kind.command}\` on the server, which is logged as the operator's.`;
    throw new Refusal(409, "no_second_admin", `This needs a second person, and you are the only admin. ${ways}`);
  }
  const id = newId("chg");
  const data = { request_id: id, kind: kind.name, summary, params };
  const draft = staffEvent(caller, "change.requested", { data }, words);
  const { detail = {} } = draft;
  if (who) detail.masked_keys = [...(detail.masked_keys ?? []), keysOf(caller.workspace).search(who)];
  book.append(draft);
  return { id };
}

/** Logs a request that another admin must confirm. Nothing changes until then. */
export const requestChange = <Params extends JsonObject>(
  caller: Caller,
  kind: Kind<Params>,
  request: ChangeRequest<Params>,
): Promise<{ id: string }> => change(caller, (book) => fileRequest(book, caller, kind, request));

/** A request stands on two admins, so it ends for good when its author stops being one. */
const endsRequest = ({ seq, data }: Envelope<"member.changed">, request: PendingChange): boolean =>
  seq > request.envelope.seq &&
  data.user_id === request.requestedBy &&
  (data.change === "disabled" || (data.change === "access_set" && !data.roles.includes("admin")));

/** The requests that are not decided, expired or ended, oldest first. Under the lock, pass the book. */
export async function pendingChanges(caller: Caller, book?: Book): Promise<PendingChange[]> {
  authorize(caller, "changes:confirm");
  const { workspace } = caller;
  const open = new Map<string, PendingChange>();
  for (const envelope of await staffEnvelopes(workspace, ["change.requested", "change.decided"], book?.store)) {
    const expiresAt = addMs(envelope.recorded_at, WAITS_MS);
    if (envelope.event_type === "change.decided") open.delete(envelope.data.request_id);
    else if (envelope.by && expiresAt > currentTime()) {
      const { request_id: id, ...asked } = envelope.data;
      open.set(id, { id, ...asked, envelope, expiresAt, requestedBy: envelope.by });
    }
  }
  const requests = [...open.values()];
  if (!requests[0]) return [];
  const since = await staffEnvelopes(workspace, ["member.changed"], book?.store, requests[0].envelope.seq);
  return requests.filter((request) => !since.some((event) => endsRequest(event, request)));
}
