import { and, desc, eq, getTableColumns, isNull, sql } from "drizzle-orm";
import { z } from "zod";
import { anyOf } from "@/db/queries";
import { members, users } from "@/db/schema/access";
import { findings } from "@/db/schema/findings";
import { events } from "@/db/schema/log";
import { actions } from "@/db/schema/read";
import { byKey, type Store, storeOf } from "@/db/store";
import { type FieldsOf, type LogEvent, timeAt } from "@/lib/domain/envelope";
import type { Snapshot } from "@/lib/domain/events/staff";
import { OUTCOME_LABELS, type Outcome } from "@/lib/domain/finding-text";
import { formatMoney, moneyOf } from "@/lib/domain/money";
import { holdersOf } from "@/lib/domain/permissions";
import { envelopeField } from "@/lib/server/core/log/fields";
import { type Book, change, staffEvent } from "@/lib/server/core/write/change";
import type { FindingWork } from "@/lib/server/core/write/work-rows";
import { authorize, type Caller, can } from "@/lib/server/platform/caller";
import { invalid, notFound, Refusal } from "@/lib/server/platform/errors";
import { type Move, refuseIfMoved } from "@/lib/server/platform/versions";
import { LIMITS, type Money } from "@/sdk/src/contract";
import { blocksAction } from "./filter";
import { type FindingView, getFinding, isFindingId, versionOfFinding } from "./list";

export const noteSchema = z
  .string("Write a note, so that the next person knows why.")
  .max(4000, "Keep the note to 4,000 characters.");

export interface Resolution {
  outcome: Outcome;
  note: string;
  /** What was recovered or written off. By default, the finding's whole amount. */
  amount?: Money;
  /** The finding's `version` as its author saw it. Only with one can a resolution be corrected. */
  basedOn?: string;
}

/** A finding as it stands under the workspace's lock. */
type Held = typeof findings.$inferSelect & Pick<FindingView, "amount" | "blocksAction">;

type Log = <Type extends FindingWork>(type: Type, data: Omit<LogEvent<Type>["data"], "finding">, note?: string) => void;

/** Runs `work` on each finding, in one transaction, so that either all of it is logged or none. */
async function workOn(
  caller: Caller,
  ids: string[],
  work: (finding: Held, log: Log, store: Store) => unknown,
): Promise<void> {
  authorize(caller, "findings:work");
  const keys = [...new Set(ids)];
  await change(caller, async (book) => {
    const rows = await book.store
      .select({ ...getTableColumns(findings), blocksAction })
      .from(findings)
      .innerJoin(byKey(actions), eq(actions.key, findings.actionKey))
      .where(anyOf(findings.key, keys.filter(isFindingId)));
    if (rows.length < keys.length) throw notFound("finding");
    for (const row of rows) {
      const finding = { ...row, amount: moneyOf(row.amountMinor, row.currency) };
      await work(finding, logTo(book, caller, finding), book.store);
    }
  });
}

/** The action's key lets an erasure reach the note. */
const logTo =
  (book: Book, caller: Caller, { key, actionKey, relatedKey, kind, at, amount, spike }: Held): Log =>
  (type, data, note) => {
    const finding: Snapshot = { kind, at: timeAt(at), related_key: relatedKey, amount, spike };
    const fields = { finding_key: key, action_key: actionKey, data: { ...data, finding } } as FieldsOf<typeof type>;
    book.append(staffEvent(caller, type, fields, note ? { reason: note } : undefined));
  };

function required(note: string): string {
  if (note.trim() === "") throw invalid("Write a note, so that the next person knows why.");
  return note.trim();
}

/** Who last did this to a finding, and when. */
async function lastToDo(store: Store, { workSeqs }: Held, type: FindingWork): Promise<Pick<Move, "by" | "at">> {
  const [last] = await store
    .select({ by: envelopeField("by"), at: envelopeField("recorded_at") })
    .from(events)
    .where(and(anyOf(events.seq, workSeqs ?? []), eq(events.eventType, type)))
    .orderBy(desc(events.seq))
    .limit(1);
  return last ?? {};
}

async function describeMove(store: Store, finding: Held): Promise<Move> {
  const { status, outcome, amount } = finding;
  if (status !== "resolved" || !outcome) {
    return { what: amount ? `This finding now comes to ${formatMoney(amount)}.` : "This finding has changed." };
  }
  const what = `This finding has been resolved: ${OUTCOME_LABELS[outcome].toLowerCase()}.`;
  return { what, ...(await lastToDo(store, finding, "finding.resolved")) };
}

const BLOCKED =
  "Closing this would leave its action blocked. It clears when an approver or finance records whether the action happened.";

/** Why this caller cannot resolve this finding, if they cannot. Screens show the same words. */
export function whyNotResolve(
  caller: Caller,
  { kind, amount, blocksAction }: Pick<Held, "kind" | "amount" | "blocksAction">,
): string | undefined {
  if (!can(caller, "findings:work")) return "Your role can read findings, but not resolve them.";
  if (blocksAction) return BLOCKED;
  const forFinance = kind === "duplicate_effect" && amount !== null;
  return forFinance && !can(caller, "finance:work") ? "Only finance resolves a duplicate with an amount." : undefined;
}

function outcomeMinor(whole: Money | null, { outcome, amount }: Resolution): number | undefined {
  if (!amount) return outcome === "recovered" || outcome === "written_off" ? whole?.minor : undefined;
  if (!whole) throw invalid("This finding has no amount, so give none.");
  if (amount.currency.toUpperCase() !== whole.currency) throw invalid(`Give the amount in ${whole.currency}.`);
  if (!Number.isSafeInteger(amount.minor) || amount.minor < 0 || amount.minor > Math.abs(whole.minor)) {
    throw invalid(`Give an amount of at most ${formatMoney(whole)}, and not below zero.`);
  }
  return amount.minor;
}

function logResolution(finding: Held, log: Log, resolution: Resolution): void {
  const outcome_minor = outcomeMinor(finding.amount, resolution);
  const data = { outcome: resolution.outcome, outcome_minor };
  log("finding.resolved", data, required(resolution.note));
}

/** A cleared finding can be resolved too, as when a reversal has already brought the money back. */
export async function resolveFinding(caller: Caller, id: string, resolution: Resolution): Promise<FindingView> {
  const { basedOn } = resolution;
  await workOn(caller, [id], async (finding, log, store) => {
    if (finding.blocksAction) throw new Refusal(409, "outcome_unknown", BLOCKED);
    const reason = whyNotResolve(caller, finding);
    if (reason) throw new Refusal(403, "forbidden", `${reason} Ask someone in finance.`);
    await refuseIfMoved(basedOn, versionOfFinding(finding), () => describeMove(store, finding));
    if (finding.status === "resolved" && basedOn === undefined) {
      const message = "This finding is already resolved. To correct that, send its `version` as `based_on`.";
      throw new Refusal(409, "already_resolved", message);
    }
    logResolution(finding, log, resolution);
  });
  return getFinding(caller, id);
}

/** Resolves those that are open and that the caller may resolve, and counts the rest. */
export async function closeFindings(
  caller: Caller,
  ids: string[],
  resolution: Pick<Resolution, "outcome" | "note">,
): Promise<{ closed: number; forFinance: number; notOpen: number; blocking: number }> {
  if (ids.length > LIMITS.pageSize) throw invalid(`Close at most ${LIMITS.pageSize} findings at a time.`);
  const counts = { closed: 0, forFinance: 0, notOpen: 0, blocking: 0 };
  await workOn(caller, ids, (finding, log) => {
    if (finding.status !== "open") counts.notOpen += 1;
    else if (finding.blocksAction) counts.blocking += 1;
    else if (whyNotResolve(caller, finding)) counts.forFinance += 1;
    else {
      logResolution(finding, log, resolution);
      counts.closed += 1;
    }
  });
  return counts;
}

/** The members who can be given a finding. */
export async function possibleOwners(caller: Caller): Promise<{ id: string; name: string }[]> {
  authorize(caller, "findings:work");
  const name = sql<string>`coalesce(${users.name}, ${users.email})`;
  return storeOf(caller.workspace)
    .select({ id: users.id, name })
    .from(members)
    .innerJoin(users, eq(users.id, members.userId))
    .where(and(isNull(members.disabledAt), sql`${members.roles} && ${sql.param(holdersOf("findings:work"))}::text[]`))
    .orderBy(name);
}

/** The version of a finding's owner is their id, or this. */
export const NO_OWNER = "nobody";

/** With no owner, it is nobody's again. */
export async function assignFinding(caller: Caller, id: string, ownerId?: string, basedOn?: string): Promise<void> {
  if (ownerId && !(await possibleOwners(caller)).some((owner) => owner.id === ownerId)) {
    throw invalid("The owner must be a member whose role can work on findings.");
  }
  await workOn(caller, [id], async (finding, log, store) => {
    if (finding.ownerId === (ownerId ?? null)) return;
    await refuseIfMoved(basedOn, finding.ownerId ?? NO_OWNER, async () => ({
      what: finding.ownerId
        ? "This finding has just been given an owner."
        : "This finding's owner has just been removed.",
      ...(await lastToDo(store, finding, "finding.assigned")),
    }));
    log("finding.assigned", { owner_id: ownerId });
  });
}

export async function noteFinding(caller: Caller, id: string, note: string): Promise<void> {
  await workOn(caller, [id], (_, log) => log("finding.noted", {}, required(note)));
}

export async function sendToFinance(caller: Caller, id: string, note?: string): Promise<void> {
  await workOn(caller, [id], (finding, log) => {
    if (finding.withFinance) throw new Refusal(409, "already_with_finance", "Finance has this finding already.");
    log("finding.referred", {}, note?.trim());
  });
}
