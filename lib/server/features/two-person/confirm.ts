import type { Sql } from "@/db/client";
import type { Envelope, Key, LogEvent, Time } from "@/lib/domain/envelope";
import type { Retention } from "@/lib/domain/retention";
import { shownId } from "@/lib/domain/shown-id";
import { originalsOf } from "@/lib/server/core/log/evidence";
import { type Book, change, staffEvent } from "@/lib/server/core/write/change";
import type { Caller, PersonCaller } from "@/lib/server/platform/caller";
import { invalid, Refusal } from "@/lib/server/platform/errors";
import { keysOf } from "@/lib/server/platform/keys";
import { staffNames } from "../access/roster";
import { applySelfGrant } from "../access/self-grant";
import { prepareErasure } from "../privacy/erase";
import { applyRelease } from "../privacy/holds";
import { customerIds, type Reach } from "../privacy/plan";
import { checkedReason } from "../privacy/reason";
import { recordOf } from "../privacy/record";
import { applyPeriods, retentionOf } from "../privacy/retention";
import { traceIds } from "../privacy/scope";
import { detailsOf } from "../proof/staff-events";
import { type ChangeKind, type PendingChange, pendingChanges, staleRequest } from "./duties";

export interface ChangeView extends Pick<PendingChange, "id" | "kind" | "summary" | "params" | "expiresAt"> {
  requestedBy: string;
  requestedAt: Time;
  reason: string | null;
  /** The customer, masked as any text is, or the trace. */
  subject: string | null;
  /** The ids of the customers whom an erasure takes whole. */
  customers: string[];
  isOwn: boolean;
}

export async function changesAwaiting(caller: Caller): Promise<ChangeView[]> {
  const { workspace } = caller;
  const pending = await pendingChanges(caller);
  if (pending.length === 0) return [];
  const traceOf = ({ params }: PendingChange): Key[] => (typeof params.trace === "string" ? [params.trace as Key] : []);
  const [details, names, traces] = await Promise.all([
    detailsOf(
      workspace,
      pending.map(({ envelope }) => envelope),
    ),
    staffNames(
      workspace,
      pending.map(({ requestedBy }) => requestedBy),
    ),
    traceIds(workspace, pending.flatMap(traceOf)),
  ]);
  const views = pending.map(async (request) => {
    const { envelope, requestedBy, ...rest } = request;
    const detail = details.get(envelope.seq);
    const [trace] = traceOf(request);
    return {
      ...rest,
      requestedBy: names.get(requestedBy) ?? requestedBy,
      requestedAt: envelope.recorded_at,
      reason: detail?.reason ?? null,
      subject: trace ? shownId(traces.get(trace), trace) : ((detail?.data?.who as string | undefined) ?? null),
      customers: await customerIds(workspace, (rest.params.customers ?? []) as Key[]),
      isOwn: requestedBy === caller.id,
    };
  });
  return Promise.all(views);
}

async function pendingOne(caller: Caller, id: string, db?: Sql): Promise<PendingChange> {
  const request = (await pendingChanges(caller, db)).find((one) => one.id === id);
  if (!request) throw new Refusal(404, "not_found", "This request is not waiting: it was decided, or it expired.");
  return request;
}

/** What the requester typed, unmasked. It is used, and shown to no one. */
async function wordsOf({ workspace }: Caller, { envelope }: PendingChange): Promise<{ reason: string; who?: string }> {
  const detail = (await detailsOf(workspace, [envelope])).get(envelope.seq) ?? null;
  const originals = (await originalsOf(workspace, [{ envelope, detail }])).get(envelope.seq);
  if (!detail || originals?.gone) throw staleRequest("What this request named has been erased or has expired.");
  const data = (originals?.fields.data ?? detail.data) as { who?: string } | undefined;
  return { reason: (originals?.fields.reason as string | undefined) ?? detail.reason ?? "", who: data?.who };
}

type Apply = (book: Book) => Promise<unknown>;
type Words = Awaited<ReturnType<typeof wordsOf>>;

/** Each does its slow work first, and returns what runs in the confirming transaction. */
const PREPARE: Record<
  ChangeKind,
  (caller: PersonCaller, request: PendingChange, words: Words) => Apply | Promise<Apply>
> = {
  erasure: (caller, { params, requestedBy }, { who = "", reason }) =>
    prepareErasure(
      caller,
      { who, reach: (params.reach as Reach | null) ?? undefined, reason },
      { by: requestedBy, customerKeys: params.customers as Key[] },
    ),
  retention:
    (caller, { params }, { reason }) =>
    async (book) => {
      const [from, now] = [params.from as Retention, await retentionOf(caller, book.tx)];
      if (from.evidence_days !== now.evidence_days || from.detail_days !== now.detail_days)
        throw staleRequest("The periods have changed since this was asked.");
      await applyPeriods(book, caller, params.to as Retention, reason);
    },
  hold_release:
    (caller, { params }, { reason }) =>
    (book) =>
      applyRelease(book, caller, params.trace as Key, reason),
  self_grant:
    (caller, { params, requestedBy }) =>
    (book) =>
      applySelfGrant(book, caller, requestedBy, params),
};

function appendDecision(
  book: Book,
  caller: Caller,
  { id, kind, summary, requestedBy }: PendingChange,
  outcome: LogEvent<"change.decided">["data"]["outcome"],
  reason?: string,
): void {
  const data = { request_id: id, kind, summary, requested_by: requestedBy, outcome };
  book.append(staffEvent(caller, "change.decided", { data }, { reason }));
}

/** The second person's yes. The decision and the change commit together. A masked subject is checked by typing it. */
export async function confirmChange(
  caller: PersonCaller,
  id: string,
  typed?: string,
): Promise<{ erasure_id?: string }> {
  const request = await pendingOne(caller, id);
  if (request.requestedBy === caller.id) {
    throw new Refusal(403, "second_person_needed", "You asked for this, so another admin must confirm it.");
  }
  const words = await wordsOf(caller, request);
  const { search } = keysOf(caller.workspace);
  if (typed && search(typed) !== search(words.who ?? ""))
    throw invalid("That is not whom this request names. Nothing was erased.");
  const apply = await PREPARE[request.kind](caller, request, words);
  return change(caller, async (book) => {
    appendDecision(book, caller, await pendingOne(caller, id, book.tx), "confirmed");
    const done = await apply(book);
    return request.kind === "erasure" ? { erasure_id: recordOf(done as Envelope).erasure_id } : {};
  });
}

/** Another admin declines with a reason. The one who asked withdraws. */
export async function declineChange(caller: PersonCaller, id: string, reason?: string): Promise<void> {
  await change(caller, async (book) => {
    const request = await pendingOne(caller, id, book.tx);
    if (request.requestedBy === caller.id) appendDecision(book, caller, request, "withdrawn");
    else appendDecision(book, caller, request, "declined", checkedReason(reason));
  });
}
