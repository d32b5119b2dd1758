import type { Money } from "@/sdk/src/contract";
import type { Key } from "../envelope";
import { plural } from "../words";
import type { Call, Share } from "./buckets";
import type { Limit } from "./schema";
import { Tally } from "./tally";
import { outcomeOf } from "./terms";

/** An action that counts in the bucket. */
export interface Counted {
  key: Key;
  gated: boolean;
  call: Call;
  share: Share;
}

/** The calls that went past a limit with nobody holding them: the first, and those within a window after it. */
export interface Excess {
  firstKey: Key;
  /** In milliseconds. Undefined for calls with no recorded time. */
  firstAt?: number;
  calls: number;
  /** Of those in the first one's currency. */
  amount?: Money;
}

/** Past this many, a finding says "or more", so that a runaway's reports cost no more as it goes on. */
export const MOST_CALLS_COUNTED = 1000;

/** Replays one bucket's actions, in the order of their times, and judges each as the gate would have at its moment. */
export class ExcessFinder {
  excess?: Excess;
  private readonly tally: Tally;

  /** Only the calls from `from` on are judged. Give it those of the window before, too. */
  constructor(
    private readonly limit: Limit,
    private readonly from: number,
  ) {
    this.tally = new Tally([limit]);
  }

  /** False once no later action can change the answer. */
  take({ key, gated, call, share }: Counted): boolean {
    const { at, amount } = share;
    const { excess, limit } = this;
    if (excess?.firstAt !== undefined && at !== undefined && at - excess.firstAt >= limit.within_s * 1000) return false;
    // The gate has had its say on its own calls, unless the limit only alerts.
    const isJudged = (at ?? this.from) >= this.from && (!gated || outcomeOf(limit) === "alert");
    if (isJudged && this.tally.standings({ ...call, amount }, at)[0]?.passed) this.note(key, share);
    this.tally.add(call, share);
    return (this.excess?.calls ?? 0) < MOST_CALLS_COUNTED;
  }

  private note(key: Key, { at, amount }: Share): void {
    this.excess ??= { firstKey: key, firstAt: at, calls: 0, amount: amount && { ...amount, minor: 0 } };
    this.excess.calls += 1;
    const sum = this.excess.amount;
    if (!sum || amount?.currency !== sum.currency) return;
    sum.minor = Math.min(sum.minor + Math.max(amount.minor, 0), Number.MAX_SAFE_INTEGER);
  }
}

/** What a `limit_exceeded` finding keeps, so that it reads the same whatever becomes of the limit. */
export type Exceeded = {
  limit: string;
  /** "$200 per customer in 30 days" */
  maximum: string;
  calls: number;
};

export const describeExcess = ({ limit, maximum, calls }: Exceeded): string =>
  `${plural(calls, "call")}${calls >= MOST_CALLS_COUNTED ? " or more" : ""} ran past the limit "${limit}", which is ${maximum}.`;
