import type { Money } from "@/sdk/src/contract";
import { sameMoney } from "../action";
import { addTo } from "../collections";
import type { Key } from "../envelope";
import type { LoggedEffect, LoggedRefund, Pair, ProviderRow } from "./model";

/** The customer's amount, unless the file gives only a converted one that cannot be set against the action's. */
export const comparableAmount = (row: ProviderRow, action: LoggedRefund): Money | undefined =>
  row.mayBeConverted && row.amount.currency !== action.amount?.currency ? undefined : row.amount;

export const standingOf = (action: LoggedRefund): LoggedEffect[] => action.effects.filter((one) => one.standing);

/** The log's refunds, indexed, with which row each effect has been found to be. Matching adds to its actions. */
export class LogIndex {
  private readonly byKey = new Map<Key, LoggedRefund>();
  private readonly byReference = new Map<string, LoggedRefund>();
  private readonly byToldReference = new Map<string | undefined, LoggedRefund>();
  private readonly byTarget = new Map<Key | undefined, LoggedRefund[]>();
  private readonly pairs = new Map<string, Pair>();
  private readonly apart = new Set<string>();
  /** The id of the row that each effect is, in this file or another. */
  readonly rowIds = new Map<LoggedEffect, string>();

  /** Of two pairs for one row, the later holds. */
  constructor(
    readonly actions: readonly LoggedRefund[],
    pairs: readonly Pair[],
  ) {
    for (const action of actions) {
      this.byKey.set(action.key, action);
      for (const { reference } of action.effects) if (reference) this.index(reference, action);
      for (const reference of action.pendingReferences ?? []) this.index(reference, action);
      for (const { reference } of action.told ?? []) if (reference) this.byToldReference.set(reference, action);
    }
    for (const pair of pairs) {
      const name = `${pair.actionKey} ${pair.rowId}`;
      if (pair.by === "apart") this.apart.add(name);
      else {
        this.apart.delete(name);
        this.pairs.set(pair.rowId, pair);
      }
    }
  }

  /** A replayed call gives two actions one reference. It belongs to the first refund. */
  index(reference: string, action: LoggedRefund): void {
    const rival = this.byReference.get(reference);
    if (!rival || (action.isRefund && (!rival.isRefund || action.at < rival.at))) {
      this.byReference.set(reference, action);
    }
  }

  /** A person has said that the row is not this action's. */
  areApart(row: ProviderRow, action: LoggedRefund): boolean {
    return this.apart.size > 0 && this.apart.has(`${action.key} ${row.id}`);
  }

  private unlessApart(row: ProviderRow, action: LoggedRefund | undefined): LoggedRefund | undefined {
    return action && !this.areApart(row, action) ? action : undefined;
  }

  /** The action whose id is in the row's metadata. */
  namedBy(row: ProviderRow): LoggedRefund | undefined {
    return row.actionKey && this.unlessApart(row, this.byKey.get(row.actionKey));
  }

  /** A row with no reference of its own goes into the log under its id, so both are tried. */
  withReferenceOf(row: ProviderRow): { action: LoggedRefund; reference: string } | undefined {
    const reference = row.reference && this.byReference.has(row.reference) ? row.reference : row.id;
    const action = this.byReference.get(reference);
    return action && { action, reference };
  }

  pairOf(row: ProviderRow): Pair | undefined {
    return this.pairs.get(row.id);
  }

  /** The action that the row was tied to before: by a pair, or by what its reference then told the log. */
  pairedWith(row: ProviderRow): LoggedRefund | undefined {
    const pair = this.pairOf(row);
    return this.unlessApart(row, pair ? this.byKey.get(pair.actionKey) : this.byToldReference.get(row.reference));
  }

  /** Readies `onPaymentOf` for these rows alone, which are few beside the log. */
  indexPayments(rows: readonly ProviderRow[]): void {
    const wanted = new Set<Key | undefined>(rows.flatMap(({ paymentKeys }) => paymentKeys));
    for (const action of this.actions) {
      if (action.isRefund && wanted.has(action.targetKey)) addTo(this.byTarget, action.targetKey, action);
    }
  }

  onPaymentOf(row: ProviderRow): LoggedRefund[] {
    return row.paymentKeys.flatMap((key) => this.byTarget.get(key) ?? []);
  }

  /** The refunds of the same payment for the same amount. */
  lookalikesOf(row: ProviderRow): LoggedRefund[] {
    return this.onPaymentOf(row).filter((action) => sameMoney(action.amount, row.amount));
  }

  /** The effects that no row has been found for, and that this row could be: two references never name one refund. */
  freeEffects(action: LoggedRefund, row: ProviderRow): LoggedEffect[] {
    return action.effects.filter((effect) => !this.rowIds.has(effect) && !(row.reference && effect.reference));
  }
}
