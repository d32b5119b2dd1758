import { z } from "zod";
import type { LogEvent, Time } from "@/lib/domain/envelope";
import type { ChangeKind } from "@/lib/domain/events/staff";
import { originalsOf } from "@/lib/server/core/log/evidence";
import { type Book, change, staffEvent } from "@/lib/server/core/write/change";
import type { Caller, PersonCaller } from "@/lib/server/platform/caller";
import { invalid, Refusal, staleRequest } from "@/lib/server/platform/errors";
import { keysOf } from "@/lib/server/platform/keys";
import { staffNames } from "../access/roster";
import { checkedReason } from "../proof/reason";
import { detailsOf } from "../proof/staff-events";
import type { Confirmed, Kind, Particulars } from "./kind";
import { erasure } from "./kinds/erasure";
import { factorWaiver } from "./kinds/factor-waiver";
import { holdRelease } from "./kinds/hold-release";
import { shorterRetention } from "./kinds/retention";
import { selfGrant } from "./kinds/self-grant";
import { type PendingChange, pendingChanges } from "./requests";

const KINDS: Record<ChangeKind, Kind> = {
  erasure,
  retention: shorterRetention,
  hold_release: holdRelease,
  self_grant: selfGrant,
  factor_waiver: factorWaiver,
};

/** What the requester typed. */
const Words = z.object({ reason: z.string().default(""), data: z.object({ who: z.string().optional() }).optional() });

export interface ChangeView extends Particulars, Pick<Kind, "verb" | "effect"> {
  id: string;
  summary: string;
  requestedBy: string;
  requestedAt: Time;
  expiresAt: Time;
  reason: string | null;
  /** It names a customer, whom the second person may check by typing them. */
  namesSomeone: boolean;
  isOwn: boolean;
}

export async function changesAwaiting(caller: Caller): Promise<ChangeView[]> {
  const { workspace } = caller;
  const pending = await pendingChanges(caller);
  const [details, names] = await Promise.all([
    detailsOf(
      workspace,
      pending.map(({ envelope }) => envelope),
    ),
    staffNames(
      workspace,
      pending.map(({ requestedBy }) => requestedBy),
      { exact: true },
    ),
  ]);
  const views = pending.map(async ({ id, kind: name, summary, params, envelope, requestedBy, expiresAt }) => {
    const kind = KINDS[name];
    const words = Words.safeParse(details.get(envelope.seq)).data;
    const who = words?.data?.who ?? null;
    return {
      ...(await kind.describe(caller, kind.params.parse(params), who)),
      id,
      summary,
      verb: kind.verb,
      effect: kind.effect,
      requestedBy: names.get(requestedBy) ?? requestedBy,
      requestedAt: envelope.recorded_at,
      expiresAt,
      reason: words?.reason ?? null,
      namesSomeone: who !== null,
      isOwn: requestedBy === caller.id,
    };
  });
  return Promise.all(views);
}

async function pendingOne(caller: Caller, id: string, book?: Book): Promise<PendingChange> {
  const request = (await pendingChanges(caller, book)).find((one) => one.id === id);
  if (request) return request;
  const message = "This request is not waiting: it was decided, it expired, or whoever asked is no longer an admin.";
  throw new Refusal(404, "not_found", message);
}

/** Unmasked. It is used, and shown to no one. */
async function wordsOf({ workspace }: Caller, { envelope }: PendingChange): Promise<{ reason: string; who?: string }> {
  const detail = (await detailsOf(workspace, [envelope])).get(envelope.seq) ?? null;
  const originals = (await originalsOf(workspace, [{ envelope, detail }])).get(envelope.seq);
  if (!detail || originals?.gone) throw staleRequest("What this request named has been erased or has expired.");
  const { reason, data } = Words.parse({ ...detail, ...originals?.fields });
  return { reason, who: data?.who };
}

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
export async function confirmChange(caller: PersonCaller, id: string, typed?: string): Promise<Confirmed> {
  const request = await pendingOne(caller, id);
  const { requestedBy } = request;
  if (requestedBy === caller.id) {
    throw new Refusal(403, "second_person_needed", "You asked for this, so another admin must confirm it.");
  }
  const words = await wordsOf(caller, request);
  const { search } = keysOf(caller.workspace);
  if (typed && (words.who === undefined || search(typed) !== search(words.who))) {
    throw invalid("That is not whom this request names. Nothing was erased.");
  }
  const kind = KINDS[request.kind];
  return kind.carryOut(caller, { ...words, requestedBy, params: kind.params.parse(request.params) }, (work) =>
    change(caller, async (book) => {
      appendDecision(book, caller, await pendingOne(caller, id, book), "confirmed");
      await work(book);
      return {};
    }),
  );
}

/** Another admin declines with a reason. The one who asked withdraws. */
export async function declineChange(caller: PersonCaller, id: string, reason?: string): Promise<void> {
  await change(caller, async (book) => {
    const request = await pendingOne(caller, id, book);
    if (request.requestedBy === caller.id) appendDecision(book, caller, request, "withdrawn");
    else appendDecision(book, caller, request, "declined", checkedReason(reason));
  });
}
