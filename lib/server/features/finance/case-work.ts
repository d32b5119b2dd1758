import { sameMoney } from "@/lib/domain/action";
import { type FieldsOf, type Key, timeAt } from "@/lib/domain/envelope";
import type { Outcome } from "@/lib/domain/finding-text";
import { type CaseBalance, excessOf, settle } from "@/lib/domain/ledger/case";
import { formatMoney, toMajor, toMinor } from "@/lib/domain/money";
import { isDay, spanOfDays } from "@/lib/domain/zones";
import { type Book, change, staffEvent } from "@/lib/server/core/write/change";
import { authorize, type Caller } from "@/lib/server/platform/caller";
import { invalid, Refusal } from "@/lib/server/platform/errors";
import { keysOf } from "@/lib/server/platform/keys";
import { type Move, moved, refuseIfMoved } from "@/lib/server/platform/versions";
import type { Money } from "@/sdk/src/contract";
import { FINANCE_TOOL, type Standing, standingOf } from "./cases";
import { required } from "./notes";
import { usualMonth } from "./report";
import { zoneNamed } from "./statement-file";

/** What a person says with each step: why, and the version of the case that they saw. */
interface Said {
  reason: string;
  basedOn?: string;
}

function moveOf({ finding, balance, isOpen }: Standing): Move {
  if (!isOpen) return { what: "This case has been closed meanwhile.", at: finding.resolution?.at };
  const open = balance && formatMoney({ minor: balance.open, currency: balance.currency });
  return { what: open ? `This case has changed, and ${open} is now open.` : "This case has changed." };
}

/** Runs `work` under the log's lock, on the case as its author saw it. */
function onCase(
  caller: Caller,
  id: string,
  basedOn: string | undefined,
  work: (standing: Standing, book: Book) => void | Promise<void>,
): Promise<void> {
  authorize(caller, "finance:work");
  return change(caller, async (book) => {
    const standing = await standingOf(caller, id);
    await refuseIfMoved(basedOn, standing.version, () => moveOf(standing));
    await work(standing, book);
  });
}

function aboutFinding({ workspace }: Caller, { finding, actionKey }: Standing): FieldsOf<"finding.reopened"> {
  const { id, kind, at, related, amount, spike } = finding;
  const related_key = related && keysOf(workspace).id(related.actionId);
  return {
    finding_key: id,
    action_key: actionKey,
    data: { finding: { kind, at: timeAt(at), related_key, amount, spike } },
  };
}

/** An amount as a person typed it. */
function typedAmount(typed: string, currency: string): Money {
  const minor = toMinor(typed.trim(), currency);
  if (minor !== undefined && minor > 0) return { minor, currency };
  throw invalid(`Give an amount in ${currency} above zero, with a point for decimals and no other marks.`);
}

function refuseOver(amount: Money, most: number, what: string): void {
  if (amount.minor <= most) return;
  const limit = { ...amount, minor: most };
  const howToWrite = `Write ${formatMoney(limit)} as ${toMajor(limit)}.`;
  throw invalid(`${formatMoney(amount)} is more than the ${formatMoney(limit)} that is ${what}. ${howToWrite}`);
}

export const CASE_OUTCOMES = ["recovered", "recovered_in_part", "written_off", "not_a_fault", "handled"] as const;
export type CaseOutcome = (typeof CASE_OUTCOMES)[number];

/** An outcome says how much has come back in all, where the person said how much of what is open. */
function rulingFor(
  balance: CaseBalance | undefined,
  outcome: CaseOutcome,
  typed: string,
): { outcome: Outcome; outcome_minor?: number } {
  if (outcome === "not_a_fault" || (outcome === "handled" && !balance)) return { outcome };
  if (!balance || outcome === "handled") throw invalid("That outcome does not fit this case.");
  const { open, recovered, writtenOff, currency } = balance;
  if (outcome === "written_off") return { outcome, outcome_minor: writtenOff + open };
  const amount = outcome === "recovered" ? { minor: open, currency } : typedAmount(typed, currency);
  refuseOver(amount, open, "open");
  return { outcome: "recovered", outcome_minor: recovered + amount.minor };
}

/** Gives an outcome to what is open. `amount` goes with `recovered_in_part`, and the rest is then written off. */
export function closeCase(
  caller: Caller,
  id: string,
  { outcome, amount = "", reason, basedOn }: Said & { outcome: CaseOutcome; amount?: string },
): Promise<void> {
  return onCase(caller, id, basedOn, (standing, book) => {
    if (!standing.isOpen) throw moved(moveOf(standing), "already_resolved");
    const about = aboutFinding(caller, standing);
    const data = { ...about.data, ...rulingFor(standing.balance, outcome, amount) };
    book.append(staffEvent(caller, "finding.resolved", { ...about, data }, { reason: required(reason) }));
  });
}

/** The balance that taking back the latest outcome would leave. */
export const withoutOutcome = ({ dealings, balance }: Standing): CaseBalance | undefined =>
  balance && dealings && settle({ ...dealings, rulings: dealings.rulings.slice(0, -1) });

/** Takes back the latest outcome, which opens the case again. */
export function reopenCase(caller: Caller, id: string, { reason, basedOn }: Said): Promise<void> {
  return onCase(caller, id, basedOn, (standing, book) => {
    if (!hasOutcome(standing)) throw moved({ what: "This case has no outcome to take back." });
    book.append(staffEvent(caller, "finding.reopened", aboutFinding(caller, standing), { reason: required(reason) }));
  });
}

export const hasOutcome = ({ finding, balance, dealings }: Standing): boolean =>
  finding.resolution !== null || (balance !== undefined && Boolean(dealings?.rulings.length));

/** The most that a correction may be: what was paid too much, or for any other case at all, and has not come back. */
export function recoverable({ finding, balance, dealings }: Standing): Money | undefined {
  if (balance) return { minor: balance.open + balance.writtenOff, currency: balance.currency };
  const paid = dealings?.payments.filter(({ returnedAt }) => returnedAt === undefined) ?? [];
  const currency = paid[0]?.amount.currency;
  if (!dealings || !currency || finding.kind === "duplicate_effect") return undefined;
  const sum = (items: { amount: Money }[]): number =>
    items.reduce((total, { amount }) => total + (amount.currency === currency ? amount.minor : 0), 0);
  return { minor: sum(paid) - sum(dealings.corrections.filter(({ standing }) => standing)), currency };
}

/** The instant for a day on which money came back: its middle, but never before the payment or after now. */
async function receivedAt(
  caller: Caller,
  day: string | undefined,
  { dealings }: Standing,
  now: number,
): Promise<number> {
  if (day === undefined) return now;
  if (!isDay(day)) throw invalid(`"${day}" is not a date. Write it like 2026-07-31.`);
  const { start, end } = spanOfDays(day, day, zoneNamed((await usualMonth(caller)).timeZone));
  const paidAt = (dealings && (excessOf(dealings)[0] ?? dealings.payments[0])?.at) ?? start;
  if (start > now) throw invalid("That day has not come yet.");
  if (end <= paidAt) throw invalid("That day is before the money was paid.");
  return Math.min(now, Math.max(paidAt, (start + end) / 2));
}

export interface NewCorrection {
  /** As typed, in the case's currency. */
  amount: string;
  reference: string;
  /** The day on which the money came back. By default, now. */
  day?: string;
  basedOn?: string;
}

/** Records money that finance got back outside Deedbook, as an action of its own that `compensates` the original. */
export function recordCorrection(caller: Caller, id: string, given: NewCorrection): Promise<void> {
  return onCase(caller, id, given.basedOn, async (standing, book) => {
    const { finding, actionKey, dealings } = standing;
    const most = recoverable(standing);
    if (!most) throw invalid("Nothing of this case stands paid, so nothing can come back.");
    const keys = keysOf(caller.workspace);
    const [amount, reference] = [typedAmount(given.amount, most.currency), keys.label(given.reference)];
    const namesakes = dealings?.corrections.filter((one) => one.reference === reference) ?? [];
    const known = namesakes.find(({ standing }) => standing);
    // The same reference is the same correction, however often the form is sent.
    if (known && sameMoney(known.amount, amount)) return;
    if (known) throw new Refusal(409, "correction_exists", "This case has another correction under that reference.");
    if (most.minor <= 0)
      throw invalid("Nothing is left to recover. If an outcome says so wrongly, take that back first.");
    refuseOver(amount, most.minor, "left to recover");

    const actionId = `correction_${keys.digest("content", `${id} ${given.reference} ${book.size}`)}`;
    const key = keys.id(actionId);
    await book.load([key, actionKey]);
    const original = book.action(actionKey);
    const fields: FieldsOf<"effect.confirmed"> = {
      // It happened elsewhere, and finance tells of it afterwards.
      source: "reported",
      occurred_at: book.now,
      effect_at: timeAt(await receivedAt(caller, given.day, standing, Date.parse(book.now))),
      action_key: key,
      trace_key: original?.traceKey,
      conversation_key: original?.conversationKey,
      compensates_key: actionKey,
      tool: FINANCE_TOOL,
      operation: "recover_duplicate",
      kind: "recovery",
      amount,
      external_reference: reference,
    };
    const consequence = `Finance recovered ${formatMoney(amount)}${standing.balance ? " of the duplicate" : ""}`;
    const detail = { action_id: actionId, compensates: finding.action.actionId, consequence };
    book.append(staffEvent(caller, "effect.confirmed", fields, detail));
  });
}

/** The balance that taking back a correction would leave. */
export function withoutCorrection({ dealings, balance }: Standing, key: Key): CaseBalance | undefined {
  if (!dealings || !balance) return undefined;
  const gone = { standing: false, lastSeq: Number.POSITIVE_INFINITY };
  return settle({
    ...dealings,
    corrections: dealings.corrections.map((one) => (one.key === key ? { ...one, ...gone } : one)),
  });
}

/** Takes back a correction that finance recorded. If a closed case rested on it, its outcome goes too. */
export function takeBackCorrection(caller: Caller, id: string, actionId: string, said: Said): Promise<void> {
  return onCase(caller, id, said.basedOn, async (standing, book) => {
    const key = keysOf(caller.workspace).id(actionId);
    const correction = standing.dealings?.corrections.find((one) => one.key === key && one.standing);
    await book.load([key]);
    if (!correction || book.action(key)?.tool !== FINANCE_TOOL)
      throw moved({ what: "This case has no such correction by finance that still stands." });
    const detail = { reason: required(said.reason) };
    book.append(
      staffEvent(caller, "effect.reversed", { action_key: key, external_reference: correction.reference }, detail),
    );
    if (!standing.isOpen && (withoutCorrection(standing, key)?.open ?? 0) > 0) {
      book.append(staffEvent(caller, "finding.reopened", aboutFinding(caller, standing), detail));
    }
  });
}
