import type { Key } from "../envelope";
import {
  addShare,
  addTotal,
  bucketName,
  bucketOf,
  type Call,
  noTotal,
  type Share,
  type Total,
  windowStart,
} from "./buckets";
import { judgeLimits, type Standing } from "./judge";
import type { Limit } from "./schema";

/** One bucket's timed shares, oldest first. `total` is that of those from `first` on. */
interface Window {
  shares: (Share & { at: number })[];
  first: number;
  total: Total;
}

/** What one conversation put in a bucket. */
interface InConversation {
  all: Total;
  untimed: Total;
}

function slide(window: Window, start: number): void {
  for (let share = window.shares[window.first]; share && share.at < start; share = window.shares[window.first]) {
    addShare(window.total, share, -1);
    window.first += 1;
  }
}

/**
 * The limits' totals in memory, for replaying calls. Go through the calls in the order of their times: ask for each
 * one's `standings`, then `add` it if it ran. Each step takes constant time.
 */
export class Tally {
  private readonly windows = new Map<string, Window>();
  private readonly conversations = new Map<string, InConversation>();

  constructor(private readonly limits: readonly Limit[]) {}

  /** `at` is the call's time in milliseconds. Without recorded times, only one conversation's actions count together. */
  standings(call: Call, at: number | undefined): Standing[] {
    return judgeLimits(this.limits, call, (limit, bucket) => {
      const name = limit.id + bucketName(limit, bucket);
      const total = noTotal();
      const alongside = call.conversationKey && this.inConversation(name, call.conversationKey);
      if (alongside) addTotal(total, at === undefined ? alongside.all : alongside.untimed);
      const window = this.windows.get(name);
      if (window && at !== undefined) {
        slide(window, windowStart(limit, at));
        addTotal(total, window.total);
      }
      return total;
    });
  }

  add(call: Call, share: Share): void {
    const { at, amount } = share;
    for (const limit of this.limits) {
      const bucket = bucketOf(limit, call);
      if (!bucket) continue;
      const name = limit.id + bucketName(limit, bucket);
      const alongside = call.conversationKey && this.inConversation(name, call.conversationKey);
      if (alongside) addShare(alongside.all, share);
      if (at === undefined) {
        if (alongside) addShare(alongside.untimed, share);
        continue;
      }
      const window = this.windows.get(name) ?? { shares: [], first: 0, total: noTotal() };
      this.windows.set(name, window);
      // A call that waited for approval is added before calls that ran earlier than it did.
      const place = window.shares.findLastIndex((other) => other.at <= at) + 1;
      window.shares.splice(Math.max(place, window.first), 0, { at, amount });
      addShare(window.total, share);
    }
  }

  private inConversation(bucket: string, conversation: Key): InConversation {
    const totals = this.conversations.get(conversation + bucket) ?? { all: noTotal(), untimed: noTotal() };
    this.conversations.set(conversation + bucket, totals);
    return totals;
  }
}
