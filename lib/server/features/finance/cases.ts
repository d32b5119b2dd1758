import { sql } from "@/db/client";
import { sameMoney, startOf } from "@/lib/domain/action";
import type { Key, Time } from "@/lib/domain/envelope";
import { type FieldsOf, fieldsOf } from "@/lib/domain/envelope";
import { formatMoney, toMinor } from "@/lib/domain/money";
import { shownId } from "@/lib/domain/shown-id";
import { type LoadedAction, loadActions } from "@/lib/server/core/log/read";
import { change, staffEvent } from "@/lib/server/core/write/change";
import { authorize, type Caller } from "@/lib/server/platform/caller";
import type { CsvColumns } from "@/lib/server/platform/csv";
import { invalid, notFound, Refusal } from "@/lib/server/platform/errors";
import { keysOf } from "@/lib/server/platform/keys";
import type { Money, Result, Source } from "@/sdk/src/contract";
import { findingHistory, type HistoryEntry } from "../findings/history";
import { type FindingView, getFinding } from "../findings/list";
import { type Subject, subjectsByKey } from "../findings/subject";

export interface CaseRefund {
  actionId: string;
  reference?: string;
  amount?: Money;
  at: Time;
  role: "intended" | "excess" | "reversed";
  /** Who first told the log of it. */
  source?: Source;
  /** The attempt that is known to have made it, counting from 1. */
  attempt?: number;
}

export interface CaseAttempt {
  actionId: string;
  number: number;
  at?: Time;
  result?: Result;
  reference?: string;
  hadKey: boolean;
  /** A status check or a person looked into it after it ended. */
  checked: boolean;
}

/** A duplicate, with all that finance needs to close it. */
export interface Case {
  finding: FindingView;
  refunds: CaseRefund[];
  attempts: CaseAttempt[];
  corrections: Subject[];
  history: HistoryEntry[];
}

const idOf = ({ row }: LoadedAction): string => shownId(row.actionId, row.key);

function refundsOf(loaded: LoadedAction[]): CaseRefund[] {
  const intended = loaded.flatMap(({ action }) => action.effects).find(({ standing }) => standing);
  return loaded.flatMap((one) =>
    one.action.effects.map((effect): CaseRefund => {
      const { reference, amount, at, standing, attemptKey } = effect;
      const firstWord = one.events.find(
        ({ envelope }) => reference && fieldsOf(envelope).external_reference === reference,
      );
      return {
        actionId: idOf(one),
        reference,
        amount,
        at,
        role: standing ? (effect === intended ? "intended" : "excess") : "reversed",
        source: firstWord?.envelope.source,
        attempt: one.action.attempts.findIndex(({ key }) => key === attemptKey) + 1 || undefined,
      };
    }),
  );
}

const attemptsOf = (one: LoadedAction): CaseAttempt[] =>
  one.action.attempts.map((attempt, index) => ({
    actionId: idOf(one),
    number: index + 1,
    at: startOf(attempt) || undefined,
    result: attempt.result,
    reference: attempt.reference,
    hadKey: attempt.idempotencyDigest !== undefined,
    checked: attempt.checkedAt !== undefined,
  }));

async function correctionsOf({ workspace }: Caller, actionKeys: Key[]): Promise<Subject[]> {
  const rows = await sql()<{ key: Key }[]>`
    select key from actions where compensates_key = any(${actionKeys}) and workspace_id + 0 = ${workspace.id}
    order by first_seq limit 100`;
  const keys = rows.map(({ key }) => key);
  const subjects = await subjectsByKey(workspace.id, keys);
  return keys.flatMap((key) => subjects.get(key) ?? []);
}

/** The parts of a `FindingFilter` that make a finding a case. */
export const CASES = { kind: "duplicate_effect", finance: true } as const;

export const CASE_COLUMNS: CsvColumns<FindingView> = {
  case_id: ({ id }) => id,
  status: ({ status }) => status,
  time: ({ at }) => new Date(at),
  excess: ({ amount }) => amount,
  currency: ({ amount }) => amount?.currency,
  action_id: ({ action }) => action.actionId,
  earlier_action_id: ({ related }) => related?.actionId,
  action: ({ action }) => action.label,
  references: ({ action, related }) => [...(related?.references ?? []), ...action.references].join(" "),
  outcome: ({ resolution }) => resolution?.outcome,
  outcome_amount: ({ resolution }) => resolution?.amount,
  closed_at: ({ resolution }) => resolution && new Date(resolution.at),
};

async function duplicateFinding(caller: Caller, id: string): Promise<FindingView> {
  const finding = await getFinding(caller, id);
  if (finding.kind !== "duplicate_effect") throw notFound("case");
  return finding;
}

export async function getCase(caller: Caller, id: string): Promise<Case> {
  authorize(caller, "finance:read");
  const finding = await duplicateFinding(caller, id);
  const actionKeys = [finding.related, finding.action].flatMap((one) =>
    one ? keysOf(caller.workspace).id(one.actionId) : [],
  );
  const [loaded, corrections, history] = await Promise.all([
    loadActions(caller, actionKeys, { details: false }),
    correctionsOf(caller, actionKeys),
    findingHistory(caller, finding),
  ]);
  return { finding, refunds: refundsOf(loaded), attempts: loaded.flatMap(attemptsOf), corrections, history };
}

/** An amount as a person typed it, in a case's currency. */
export async function amountInCase(caller: Caller, id: string, typed: string): Promise<Money> {
  const currency = (await duplicateFinding(caller, id)).amount?.currency;
  if (!currency) throw invalid("This case has no amount, so give none.");
  const minor = toMinor(typed.trim(), currency);
  if (minor === undefined || minor <= 0) {
    throw invalid(`Give an amount in ${currency} above zero, with a point for decimals and no other marks.`);
  }
  return { minor, currency };
}

/** Records money that finance got back outside Deedbook, as an action of its own that `compensates` the duplicate. */
export async function recordCorrection(caller: Caller, id: string, amount: Money, reference: string): Promise<void> {
  authorize(caller, "finance:work");
  const { action } = await duplicateFinding(caller, id);
  const keys = keysOf(caller.workspace);
  // The same reference is the same correction, however often the form is sent.
  const actionId = `correction_${keys.digest("content", `${id} ${reference}`)}`;
  const key = keys.id(actionId);
  const originalKey = keys.id(action.actionId);
  await change(caller, async (book) => {
    await book.load([key, originalKey]);
    const [known, original] = [book.action(key), book.action(originalKey)];
    if (known && sameMoney(known.amount, amount)) return;
    if (known) throw new Refusal(409, "correction_exists", "This case has another correction under that reference.");
    const fields: FieldsOf<"effect.confirmed"> = {
      // It happened elsewhere, and finance tells of it afterwards.
      source: "reported",
      occurred_at: book.now,
      action_key: key,
      trace_key: original?.traceKey,
      conversation_key: original?.conversationKey,
      compensates_key: originalKey,
      tool: "finance",
      operation: "recover_duplicate",
      kind: "recovery",
      amount,
      external_reference: keys.label(reference),
    };
    const consequence = `Finance recovered ${formatMoney(amount)} of the duplicate`;
    const detail = { action_id: actionId, compensates: action.actionId, consequence };
    book.append(staffEvent(caller, "effect.confirmed", fields, detail));
  });
}
