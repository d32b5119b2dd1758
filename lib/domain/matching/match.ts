import { sameMoney } from "../action";
import { addTo } from "../collections";
import { isWithin, type Span } from "../zones";
import { assign } from "./assign";
import { comparableAmount, LogIndex, standingOf } from "./log-index";
import type {
  Lesson,
  Line,
  LoggedEffect,
  LoggedRefund,
  MatchedBy,
  Pair,
  ProviderRow,
  Revision,
  RowLine,
} from "./model";
import { isMadeUp } from "./model";
import { revisionsOf } from "./revise";
import { SUGGESTION_REACH_MS, suggestPairs } from "./suggest";

export interface Sides {
  rows: readonly ProviderRow[];
  period: Span;
  /** Matching changes them to what they will be once the revisions are in the log. */
  actions: readonly LoggedRefund[];
  pairs: readonly Pair[];
  /** The rows of other runs that are tied to these actions. With `rows`, they are all that statements say of them. */
  otherRows?: readonly ProviderRow[];
}

export interface Matching {
  /** One for each row, in order of time, then one for each refund that is only in the log. */
  lines: Line[];
  /** Once they are in the log, the same rows give none. */
  revisions: Revision[];
  /** The new ties that must be kept, because no reference would find them again. */
  pairs: Pair[];
}

/** What a row says of the effect that it has been tied to. */
export function lessonOf(row: ProviderRow, action: LoggedRefund, { reference }: LoggedEffect): Lesson {
  const amount = row.reversal ? undefined : comparableAmount(row, action);
  return { actionKey: action.key, reversal: row.reversal, reference, amount, at: row.at };
}

class Matcher {
  readonly lessons = new Map<LoggedRefund, Lesson[]>();
  readonly pairs: Pair[] = [];
  /** References that the rows show to have failed. */
  readonly failed = new Set<string | undefined>();
  /** The effects whose failure has its row. */
  private readonly returned = new Set<LoggedEffect>();

  constructor(
    private readonly log: LogIndex,
    lines: readonly RowLine[],
  ) {
    for (const { row } of lines) if (row.reversal && row.reference) this.failed.add(row.reference);
  }

  /** Call it before an action's effects change. */
  private remember(action: LoggedRefund): void {
    action.current ??= action.effects.map((effect) => ({ ...effect }));
  }

  private teach(line: RowLine, action: LoggedRefund, effect: LoggedEffect): void {
    const lesson = lessonOf(line.row, action, effect);
    line.isNews = true;
    effect.amount = lesson.amount ?? effect.amount;
    addTo(this.lessons, action, lesson);
  }

  /** The log takes an effect with no reference to be the next one that has, so it needs a name to count apart. */
  private nameFirstEffect(action: LoggedRefund): void {
    const unnamed = action.effects.find((effect) => effect.reference === undefined);
    if (!unnamed) return;
    unnamed.reference = this.log.rowIds.get(unnamed);
    const { reference, amount, at, standing } = unnamed;
    addTo(this.lessons, action, { actionKey: action.key, reversal: !standing, reference, amount, at });
  }

  private addEffect(row: ProviderRow, action: LoggedRefund): LoggedEffect {
    this.nameFirstEffect(action);
    // A first effect goes unnamed if the row has no reference: the agent may yet report the real one.
    const reference = row.reference ?? (action.effects.length > 0 ? row.id : undefined);
    const effect = { reference, amount: action.amount, at: row.at, standing: true };
    action.effects.push(effect);
    action.openAttempts = Math.max(0, action.openAttempts - 1);
    return effect;
  }

  private tieRefund(line: RowLine, action: LoggedRefund, known: LoggedEffect | undefined): LoggedEffect {
    const { row } = line;
    const amount = comparableAmount(row, action);
    const isNews = !known || (!known.reference && row.reference) || (amount && !sameMoney(amount, known.amount));
    if (isNews) this.remember(action);
    const effect = known ?? this.addEffect(row, action);
    effect.reference ??= row.reference;
    if (isNews) this.teach(line, action, effect);
    this.log.rowIds.set(effect, row.id);
    return effect;
  }

  private tieReversal(line: RowLine, action: LoggedRefund, known: LoggedEffect | undefined): LoggedEffect {
    this.remember(action);
    const effect = known ?? this.addEffect(line.row, action);
    this.returned.add(effect);
    if (!effect.standing) return effect;
    effect.reference ??= line.row.reference;
    this.teach(line, action, effect);
    return Object.assign(effect, { standing: false, returnedAt: line.row.at });
  }

  private tie(line: RowLine, by: MatchedBy, action: LoggedRefund, known: LoggedEffect | undefined): void {
    const { row } = line;
    line.by = by;
    line.action = action;
    line.effect = row.reversal ? this.tieReversal(line, action, known) : this.tieRefund(line, action, known);
    if (row.reference) this.log.index(row.reference, action);
    const pair = this.log.pairOf(row);
    const isFoundAgain = by === "reference" || (by === "action_id" && !line.isNews);
    if (pair ? pair.actionKey !== action.key : !isFoundAgain) {
      this.pairs.push({ rowId: row.id, actionKey: action.key, by });
    }
  }

  /** The effect of this action that the row is, if the log has it. */
  private effectFor(row: ProviderRow, action: LoggedRefund): LoggedEffect | undefined {
    if (row.reference) {
      const same = action.effects.find(({ reference }) => reference === row.reference);
      return same ?? this.log.freeEffects(action, row)[0];
    }
    if (!row.reversal) return this.log.freeEffects(action, row)[0];
    const left = action.effects.filter((effect) => !this.returned.has(effect));
    const failedBefore = left.find(({ standing }) => !standing);
    return failedBefore ?? left.findLast(({ at }) => at <= row.at) ?? left.at(-1) ?? action.effects.at(-1);
  }

  /** A refund in another account is this row's only if the two were tied before. */
  private isBarred(line: RowLine, action: LoggedRefund): boolean {
    if (action.elsewhere === undefined || this.log.pairedWith(line.row) === action) return false;
    line.elsewhere = action.elsewhere;
    return true;
  }

  byReference(lines: readonly RowLine[]): void {
    for (const line of lines) {
      const found = this.log.withReferenceOf(line.row);
      if (!found || this.isBarred(line, found.action)) continue;
      const effect = found.action.effects.find((one) => one.reference === found.reference);
      // The log may have the reference only because of a pair.
      const pair = this.log.pairOf(line.row);
      const by = pair?.actionKey === found.action.key && pair.by !== "apart" ? pair.by : "reference";
      this.tie(line, by, found.action, effect ?? this.effectFor(line.row, found.action));
    }
  }

  /** Ties rows that name their action, or were paired with one. The provider's metadata outranks a pair. */
  byAction(lines: readonly RowLine[]): void {
    const claims = new Map<LoggedRefund, { line: RowLine; at: number; by: MatchedBy }[]>();
    for (const line of lines) {
      const named = this.log.namedBy(line.row);
      const action = named && !this.isBarred(line, named) ? named : this.log.pairedWith(line.row);
      const by = action === named ? "action_id" : this.log.pairOf(line.row)?.by === "payment" ? "payment" : "pair";
      if (action) addTo(claims, action, { line, at: line.row.at, by });
    }
    for (const [action, own] of claims) {
      // A row that was found to be a further refund comes after those that it repeats, wherever its time puts it.
      const isFurther = ({ line, by }: (typeof own)[number]): boolean =>
        by === "payment" || Boolean(action.told?.some(({ reference }) => reference === line.row.id));
      // A row with no reference is the nearest effect that the log has under one. Any effect without is open to all.
      const bare = own.filter((claim) => !claim.line.row.reference && !claim.line.row.reversal && !isFurther(claim));
      const free = action.effects.filter((effect) => effect.reference && !this.log.rowIds.has(effect));
      const nearest = assign(bare, free, { reach: Number.POSITIVE_INFINITY });
      for (const [{ line, by }, effect] of nearest) this.tie(line, by, action, effect);
      const rest = own
        .filter((claim) => !nearest.has(claim))
        .sort((a, b) => Number(isFurther(a)) - Number(isFurther(b)));
      for (const { line, by } of rest) {
        // A likeness made it a further refund, and holds only while there is one for it to repeat.
        if (by !== "payment" || action.effects.length > 0) this.tie(line, by, action, this.effectFor(line.row, action));
      }
    }
  }

  /** A refund is a further one only if it can be none of those that the log has, or may yet get, for its payment. */
  byPayment(lines: readonly RowLine[], others: readonly RowLine[]): void {
    const otherTimes = new Map<LoggedRefund | undefined, number[]>();
    for (const { action, row } of others) addTo(otherTimes, action, row.at);
    for (const line of lines) {
      const { row } = line;
      if (this.failed.has(row.reference)) continue;
      const lookalikes = this.log.lookalikesOf(row).filter((action) => !this.log.areApart(row, action));
      const couldBeIt = (action: LoggedRefund): boolean =>
        this.log.freeEffects(action, row).length > 0 || (action.openAttempts > 0 && action.effects.length === 0);
      // With no id of its own, it may be another file's row that was not recognised. That is for a person to say.
      const mayBeKnown = (action: LoggedRefund): boolean =>
        isMadeUp(row.id) && Boolean(otherTimes.get(action)?.some((at) => Math.abs(at - row.at) <= SUGGESTION_REACH_MS));
      if (lookalikes.some(couldBeIt) || lookalikes.some(mayBeKnown)) continue;
      const distance = (action: LoggedRefund): number => Math.abs(action.at - row.at);
      const stands = ({ standing, reference }: LoggedEffect): boolean => standing && !this.failed.has(reference);
      const [nearest] = lookalikes
        .filter(({ effects }) => effects.some(stands))
        .sort((a, b) => distance(a) - distance(b));
      if (nearest) this.tie(line, "payment", nearest, undefined);
    }
  }
}

function outcomeOf(line: RowLine, period: Span, failed: ReadonlySet<string | undefined>): Line["outcome"] {
  const { row, action, effect } = line;
  if (row.reversal) return action ? "reversed" : "reversal_unmatched";
  if (!action || !effect) return failed.has(row.reference) ? "failed" : "only_at_provider";
  // A refund that came back after the period was still paid in it.
  if (!effect.standing && (effect.returnedAt ?? row.at) < period.end) return "failed";
  if (effect.standing && standingOf(action)[0] !== effect) return "duplicate";
  const amount = comparableAmount(row, action);
  return amount && action.amount && !sameMoney(amount, action.amount) ? "amount_differs" : "matched";
}

function onlyInLog(log: LogIndex, lines: readonly RowLine[], period: Span): Line[] {
  // A row just outside the period, or one tied to a replay of the call, still shows that the provider has the refund.
  const shown = new Set<LoggedEffect | string | undefined>(
    lines.map(({ row, effect }) => effect?.reference ?? effect ?? row.reference),
  );
  const missing: Line[] = [];
  for (const action of log.actions) {
    if (!action.isRefund) continue;
    for (const effect of action.effects) {
      const hasRow = shown.has(effect) || (effect.reference !== undefined && shown.has(effect.reference));
      if (hasRow || !effect.standing || !isWithin(effect.at, period)) continue;
      missing.push({ outcome: "only_in_log", action, effect });
    }
  }
  return missing;
}

const toLine = (row: ProviderRow): RowLine => ({
  row,
  outcome: "outside_period",
  action: undefined,
  effect: undefined,
  by: undefined,
});

const inOrder = ({ row: a }: RowLine, { row: b }: RowLine): number =>
  a.at - b.at || Number(a.reversal) - Number(b.reversal) || a.line - b.line;

/** Sets a provider's rows against the log. */
export function matchRows({ rows, period, actions, pairs, otherRows = [] }: Sides): Matching {
  const log = new LogIndex(actions, pairs);
  const lines = rows.map(toLine).sort(inOrder);
  const own = lines.filter(({ row }) => isWithin(row.at, period));
  const others = otherRows.map(toLine);
  const all = others.length > 0 ? [...own, ...others].sort(inOrder) : own;
  const matcher = new Matcher(log, all);
  const untied = (among: readonly RowLine[], reversal: boolean): RowLine[] =>
    among.filter(({ action, row }) => !action && row.reversal === reversal);

  // Surest first, so that a weaker likeness never takes an effect that another row names.
  matcher.byReference(untied(all, false));
  matcher.byAction(untied(all, false));
  log.indexPayments(own.flatMap(({ action, row }) => (action ? [] : row)));
  matcher.byPayment(untied(own, false), others);
  matcher.byReference(untied(all, true));
  matcher.byAction(untied(all, true));

  for (const line of own) line.outcome = outcomeOf(line, period, matcher.failed);
  suggestPairs(
    own.filter(({ action, elsewhere }) => !action && !elsewhere),
    log,
  );
  return {
    lines: [...lines, ...onlyInLog(log, [...lines, ...others.filter(({ row }) => !isWithin(row.at, period))], period)],
    revisions: revisionsOf(actions, matcher.lessons),
    pairs: matcher.pairs,
  };
}
