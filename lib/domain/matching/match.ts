import { sameMoney } from "../action";
import { isWithin, type Span } from "../zones";
import { comparableAmount, Ledger, standingOf } from "./ledger";
import type { Lesson, Line, LoggedEffect, LoggedRefund, MatchedBy, Pair, ProviderRow, RowLine } from "./model";
import { suggestPairs } from "./suggest";

export interface Matching {
  /** One for each row, in order of time, then one for each refund that is only in the log. */
  lines: Line[];
  /** What the log does not know yet. Once it does, the same rows give none. */
  lessons: Lesson[];
  /** The ties that must be kept, because no reference would find them again. */
  pairs: Pair[];
}

function refundOutcome({ row, action, effect }: RowLine): Line["outcome"] {
  if (!action || !effect) return "only_at_provider";
  if (effect.standing && standingOf(action)[0] !== effect) return "duplicate";
  const amount = comparableAmount(row, action);
  return amount && action.amount && !sameMoney(amount, action.amount) ? "amount_differs" : "matched";
}

/** What a row says of the effect that it has been tied to. */
export function lessonOf(row: ProviderRow, action: LoggedRefund, { reference }: LoggedEffect): Lesson {
  const amount = row.reversal ? undefined : comparableAmount(row, action);
  return { actionKey: action.key, reversal: row.reversal, reference, amount, at: row.at };
}

class Matcher {
  readonly lessons: Lesson[] = [];
  readonly pairs: Pair[] = [];
  /** References that the file shows to have failed. */
  private readonly failed = new Set<string | undefined>();

  constructor(
    private readonly ledger: Ledger,
    lines: readonly RowLine[],
  ) {
    for (const { row } of lines) if (row.reversal && row.reference) this.failed.add(row.reference);
  }

  private teach(line: RowLine, action: LoggedRefund, effect: LoggedEffect): void {
    const lesson = lessonOf(line.row, action, effect);
    line.isNews = true;
    effect.amount = lesson.amount ?? effect.amount;
    this.lessons.push(lesson);
  }

  /** The log takes an effect with no reference to be the next one that has, so it needs a name to count apart. */
  private nameFirstEffect(action: LoggedRefund): void {
    const unnamed = action.effects.find((effect) => effect.reference === undefined);
    if (!unnamed) return;
    unnamed.reference = this.ledger.rowIds.get(unnamed);
    const { reference, amount, at, standing } = unnamed;
    this.lessons.push({ actionKey: action.key, reversal: !standing, reference, amount, at });
  }

  private addEffect(row: ProviderRow, action: LoggedRefund): LoggedEffect {
    // A first effect goes unnamed if the row has no reference: the agent may yet report the real one.
    const reference = row.reference ?? (action.effects.length > 0 ? row.id : undefined);
    const effect = { reference, at: row.at, standing: true };
    action.effects.push(effect);
    action.openAttempts = Math.max(0, action.openAttempts - 1);
    return effect;
  }

  private tieRefund(line: RowLine, action: LoggedRefund, known: LoggedEffect | undefined): void {
    const { row } = line;
    if (!known) this.nameFirstEffect(action);
    const effect = known ?? this.addEffect(row, action);
    const newlyNamed = effect.reference === undefined && row.reference !== undefined;
    if (newlyNamed) effect.reference = row.reference;
    const amount = comparableAmount(row, action);
    if (!known || newlyNamed || (amount && !sameMoney(amount, effect.amount))) this.teach(line, action, effect);
    this.ledger.rowIds.set(effect, row.id);
    line.effect = effect;
  }

  private tieReversal(line: RowLine, action: LoggedRefund, known: LoggedEffect | undefined): void {
    const effect = known ?? this.addEffect(line.row, action);
    effect.reference ??= line.row.reference;
    if (effect.standing) this.teach(line, action, effect);
    effect.standing = false;
    line.effect = effect;
  }

  private tie(line: RowLine, by: MatchedBy, action: LoggedRefund, known: LoggedEffect | undefined): void {
    const { row } = line;
    line.by = by;
    line.action = action;
    if (row.reversal) this.tieReversal(line, action, known);
    else this.tieRefund(line, action, known);
    if (row.reference) this.ledger.index(row.reference, action);
    else if (by !== "reference") {
      this.pairs.push({ rowId: row.id, actionKey: action.key, reference: line.effect?.reference ?? null });
    }
  }

  /** The effect of this action that the row is, if the log has it. */
  private effectFor(row: ProviderRow, action: LoggedRefund): LoggedEffect | undefined {
    if (!row.reversal) return this.ledger.freeEffects(action, row)[0];
    const same = action.effects.find((effect) => row.reference && effect.reference === row.reference);
    if (same || row.reference) return same ?? this.ledger.freeEffects(action, row)[0];
    return standingOf(action).at(-1) ?? action.effects.at(-1);
  }

  byReference(line: RowLine): void {
    const found = this.ledger.withReferenceOf(line.row);
    if (!found) return;
    const effect = found.action.effects.find((one) => one.reference === found.reference);
    this.tie(line, "reference", found.action, effect);
  }

  byPair(line: RowLine): void {
    const pair = this.ledger.pairOf(line.row);
    const action = this.ledger.withKey(pair?.actionKey);
    if (!pair || !action) return;
    const effect = this.ledger.pairedEffect(pair);
    const isOwn = effect && (line.row.reversal || this.ledger.rowIds.get(effect) === line.row.id);
    const by = line.row.actionKey === action.key ? "action_id" : "pair";
    this.tie(line, by, action, isOwn ? effect : this.effectFor(line.row, action));
  }

  byActionId(line: RowLine): void {
    const action = this.ledger.withKey(line.row.actionKey);
    if (action) this.tie(line, "action_id", action, this.effectFor(line.row, action));
  }

  /** A refund is a further one only if it can be none of those that the log has, or may yet get, for its payment. */
  byPayment(line: RowLine): void {
    const { row } = line;
    if (row.reversal || this.failed.has(row.reference)) return;
    const lookalikes = this.ledger.lookalikesOf(row);
    const couldBeIt = (action: LoggedRefund): boolean =>
      this.ledger.freeEffects(action, row).length > 0 || (action.openAttempts > 0 && action.effects.length === 0);
    if (lookalikes.some(couldBeIt)) return;
    const distance = (action: LoggedRefund): number => Math.abs(action.at - row.at);
    const paid = lookalikes.filter((action) => standingOf(action).length > 0);
    const [nearest] = paid.sort((a, b) => distance(a) - distance(b));
    if (nearest) this.tie(line, "payment", nearest, undefined);
  }
}

function onlyInLog(ledger: Ledger, lines: readonly RowLine[], period: Span): Line[] {
  // A row just outside the period, or one tied to a replay of the call, still shows that the provider has the refund.
  const shown = new Set<LoggedEffect | string | undefined>(
    lines.map(({ row, effect }) => effect?.reference ?? effect ?? row.reference),
  );
  const missing: Line[] = [];
  for (const action of ledger.actions) {
    if (!action.isRefund) continue;
    for (const effect of action.effects) {
      const hasRow = shown.has(effect) || (effect.reference !== undefined && shown.has(effect.reference));
      if (hasRow || !effect.standing || !isWithin(effect.at, period)) continue;
      missing.push({ outcome: "only_in_log", action, effect });
    }
  }
  return missing;
}

/** Sets a provider's rows against the log. `actions` is changed to what it will be once the lessons are recorded. */
export function matchRows(
  rows: readonly ProviderRow[],
  actions: readonly LoggedRefund[],
  pairs: readonly Pair[],
  period: Span,
): Matching {
  const ledger = new Ledger(actions, pairs);
  const lines = rows
    .toSorted((a, b) => a.at - b.at || Number(a.reversal) - Number(b.reversal) || a.line - b.line)
    .map((row): RowLine => ({ row, outcome: "outside_period", action: undefined, effect: undefined, by: undefined }));
  const inPeriod = lines.filter(({ row }) => isWithin(row.at, period));
  const matcher = new Matcher(ledger, inPeriod);

  const untied = (): RowLine[] => inPeriod.filter((line) => !line.action);

  // Surest first, so that a weaker likeness never takes an effect that another row names.
  // References get a second turn for the failure of a refund that only its action id has just tied to the log.
  for (const step of ["byReference", "byPair", "byActionId", "byReference"] as const) {
    for (const line of untied()) matcher[step](line);
  }
  ledger.indexPayments(untied().map(({ row }) => row));
  for (const line of untied()) matcher.byPayment(line);
  for (const line of inPeriod) {
    line.outcome = line.row.reversal ? (line.action ? "reversed" : "reversal_unmatched") : refundOutcome(line);
  }
  suggestPairs(untied(), ledger);
  const { lessons, pairs: kept } = matcher;
  return { lines: [...lines, ...onlyInLog(ledger, lines, period)], lessons, pairs: kept };
}
