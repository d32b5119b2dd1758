import { anyOf } from "@/db/queries";
import { actions } from "@/db/schema/read";
import { byKey, storeOf } from "@/db/store";
import { startOf } from "@/lib/domain/action";
import { fieldsOf, type Key, type Time } from "@/lib/domain/envelope";
import { type CaseBalance, excessOf, settle } from "@/lib/domain/ledger/case";
import { OUTSTANDING, sumOf, type Weights } from "@/lib/domain/ledger/figures";
import { shownId } from "@/lib/domain/shown-id";
import { type LoadedAction, loadActions } from "@/lib/server/core/log/read";
import { settingsOf } from "@/lib/server/core/log/settings";
import { authorize, type Caller } from "@/lib/server/platform/caller";
import type { CsvColumns } from "@/lib/server/platform/csv";
import { notFound } from "@/lib/server/platform/errors";
import { keysOf } from "@/lib/server/platform/keys";
import type { Paging } from "@/lib/server/platform/paging";
import { versionOf } from "@/lib/server/platform/versions";
import type { Money, Page, Result, Source } from "@/sdk/src/contract";
import { findingHistory, type HistoryEntry } from "../findings/history";
import { type FindingView, getFinding, listFindings } from "../findings/list";
import { type Subject, subjectsByKey } from "../findings/subject";
import { type Booked, dealingsOf, paymentsOf } from "./dealings";
import { casesUndone, figuresByAction } from "./ledger";
import { postLedger } from "./posting";
import { linesTiedTo } from "./runs";

/** The tool of the corrections that finance records. */
export const FINANCE_TOOL = "finance";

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
  /** The statement's row that it rests on, if no reference ties that row to the action. */
  pair?: { runId: string; rowId: string; line: number };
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

/** A case as it stands, which is all that a change to it depends on. */
export interface Standing {
  finding: FindingView;
  actionKey: Key;
  dealings?: Booked;
  /** Absent for a finding that was sent to finance, and for a duplicate that no longer stands. */
  balance?: CaseBalance;
  /** It needs an outcome. A closed case needs one again if its correction fails. */
  isOpen: boolean;
  version: string;
}

/** A duplicate or a finding that was sent to finance, with all that finance needs to close it. */
export interface Case extends Standing {
  refunds: CaseRefund[];
  attempts: CaseAttempt[];
  corrections: (Subject & { key: Key })[];
  history: HistoryEntry[];
}

const idOf = ({ row }: LoadedAction): string => shownId(row.actionId, row.key);

async function refundsOf(
  caller: Caller,
  loaded: LoadedAction[],
  { actionKey, dealings }: Standing,
): Promise<CaseRefund[]> {
  const lines = await linesTiedTo(
    caller,
    loaded.map(({ action }) => action.key),
  );
  return loaded.flatMap((one) => {
    const { key, effects, attempts } = one.action;
    const excess = key === actionKey && dealings ? excessOf({ ...dealings, payments: paymentsOf(one) }) : [];
    const paired = lines.filter(({ row, by, log }) => log?.actionKey === key && by !== "reference" && !row?.reversal);
    const refunds = effects.map(({ reference, amount, at, standing, attemptKey }): CaseRefund => {
      const firstWord = one.events.find(
        ({ envelope }) => reference && fieldsOf(envelope).external_reference === reference,
      );
      const { runId, row } = paired.find(({ row }) => (row?.reference ?? row?.id) === reference) ?? {};
      const isExcess = excess.some((payment) => payment.reference === reference);
      return {
        actionId: idOf(one),
        reference,
        amount,
        at,
        role: standing ? (isExcess ? "excess" : "intended") : "reversed",
        source: firstWord?.envelope.source,
        attempt: attempts.findIndex(({ key }) => key === attemptKey) + 1 || undefined,
        pair: runId && row ? { runId, rowId: row.id, line: row.line } : undefined,
      };
    });
    return refunds.sort((a, b) => Date.parse(a.at) - Date.parse(b.at));
  });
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

/** The actions that correct each of these, whatever became of them. */
async function correctionsOf(
  { workspace }: Caller,
  keys: Key[],
): Promise<{ corrects: Key | null; action: Subject & { key: Key } }[]> {
  const rows = await storeOf(workspace)
    .select({ key: actions.key, corrects: actions.compensatesKey })
    .from(byKey(actions))
    .where(anyOf(actions.compensatesKey, keys))
    .orderBy(actions.firstSeq);
  const subjects = await subjectsByKey(
    workspace.id,
    rows.map(({ key }) => key),
  );
  return rows.flatMap(({ key, corrects }) => {
    const action = subjects.get(key);
    return action ? { corrects, action: { ...action, key } } : [];
  });
}

/** The earlier action, if a finding has one, and then its own. */
const keysIn = ({ workspace }: Caller, { related, action }: FindingView): Key[] =>
  [related, action].flatMap((one) => (one ? keysOf(workspace).id(one.actionId) : []));

export async function standingOf(caller: Caller, id: string): Promise<Standing> {
  authorize(caller, "finance:read");
  const finding = await getFinding(caller, id);
  const isDuplicate = finding.kind === "duplicate_effect";
  if (!isDuplicate && !finding.withFinance) throw notFound("case");
  const actionKey = keysOf(caller.workspace).id(finding.action.actionId);
  const { catalogue } = await settingsOf(caller.workspace);
  const dealings = (await dealingsOf(caller, catalogue, [actionKey])).get(actionKey);
  const balance = isDuplicate && dealings ? settle(dealings) : undefined;
  const isOpen = finding.status === "open" || (balance?.open ?? 0) > 0;
  const version = versionOf([finding.status, finding.amount, finding.resolution, balance, dealings?.corrections]);
  return { finding, actionKey, dealings, balance, isOpen, version };
}

export async function getCase(caller: Caller, id: string): Promise<Case> {
  const standing = await standingOf(caller, id);
  const keys = keysIn(caller, standing.finding);
  const [loaded, corrections, history] = await Promise.all([
    loadActions(caller, keys, { details: false }),
    correctionsOf(caller, keys),
    findingHistory(caller, standing.finding),
  ]);
  return {
    ...standing,
    refunds: await refundsOf(caller, loaded, standing),
    attempts: loaded.flatMap(attemptsOf),
    corrections: corrections.map(({ action }) => action),
    history,
  };
}

/** A case in a list, with what the ledger holds of it. Only a duplicate has these amounts. */
export interface CaseRow extends Partial<Record<"duplicated" | "recovered" | "writtenOff" | "open", Money>> {
  finding: FindingView;
  /** The references of its corrections that stand. */
  corrections: string[];
}

export async function listCases(caller: Caller, { all = false } = {}, paging: Paging = {}): Promise<Page<CaseRow>> {
  authorize(caller, "finance:read");
  await postLedger(caller);
  const page = await listFindings(caller, { finance: true, status: all ? undefined : "open" }, paging);
  const undone = all || paging.cursor ? [] : await casesUndone(caller);
  for (const { id } of undone) page.items.unshift(await getFinding(caller, id));
  const keys = page.items.flatMap((finding) => keysIn(caller, finding));
  const [figures, corrections] = await Promise.all([figuresByAction(caller, keys), correctionsOf(caller, keys)]);
  const items = page.items.map((finding): CaseRow => {
    const own = keysIn(caller, finding);
    const currency = finding.kind === "duplicate_effect" ? finding.amount?.currency : undefined;
    const sum = (weights: Weights): Money | undefined =>
      currency ? { currency, minor: sumOf(figures.get(own.at(-1) as Key) ?? [], weights, { currency }) } : undefined;
    return {
      finding,
      duplicated: sum({ duplicated: 1 }),
      recovered: sum({ recovered: 1 }),
      writtenOff: sum({ written_off: 1 }),
      open: sum(OUTSTANDING),
      corrections: corrections.flatMap(({ corrects, action }) =>
        corrects && own.includes(corrects) && action.state !== "reversed" ? action.references : [],
      ),
    };
  });
  return { ...page, items };
}

export const CASE_COLUMNS: CsvColumns<CaseRow> = {
  case_id: ({ finding }) => finding.id,
  status: ({ finding }) => finding.status,
  time: ({ finding }) => new Date(finding.at),
  excess: ({ finding, duplicated }) => duplicated && finding.amount,
  currency: ({ finding }) => finding.amount?.currency,
  action_id: ({ finding }) => finding.action.actionId,
  earlier_action_id: ({ finding }) => finding.related?.actionId,
  action: ({ finding }) => finding.action.label,
  references: ({ finding: { action, related } }) => [...(related?.references ?? []), ...action.references].join(" "),
  outcome: ({ finding }) => finding.resolution?.outcome,
  outcome_amount: ({ finding }) => finding.resolution?.amount,
  closed_at: ({ finding: { resolution } }) => resolution && new Date(resolution.at),
  finding: ({ finding }) => finding.kind,
  duplicated: ({ duplicated }) => duplicated,
  recovered: ({ recovered }) => recovered,
  written_off: ({ writtenOff }) => writtenOff,
  still_open: ({ open }) => open,
  corrections: ({ corrections }) => corrections.join(" "),
};
