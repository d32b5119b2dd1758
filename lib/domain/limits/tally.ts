import { addTo } from "../collections";
import type { Key } from "../envelope";
import {
  addShare,
  addTotal,
  type Bucket,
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

const nameOf = ({ id }: Limit, bucket: Bucket): string => id + JSON.stringify(Object.values(bucket));

const isTimed = (share: Share): share is Share & { at: number } => share.at !== undefined;

function addAlongside(conversation: Map<string, InConversation>, bucket: string, share: Share): void {
  const totals = conversation.get(bucket) ?? { all: noTotal(), untimed: noTotal() };
  conversation.set(bucket, totals);
  addShare(totals.all, share);
  if (!isTimed(share)) addShare(totals.untimed, share);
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
  /** Only of the conversations that have a call with no time. The timed calls of the others wait, in case one comes. */
  private readonly conversations = new Map<Key, Map<string, InConversation>>();
  private readonly waiting = new Map<Key, [bucket: string, share: Share][]>();

  constructor(private readonly limits: readonly Limit[]) {}

  /** `at` is the call's time in milliseconds. Without recorded times, only one conversation's actions count together. */
  standings(call: Call, at: number | undefined): Standing[] {
    const conversation = this.conversationOf(call, at);
    return judgeLimits(this.limits, call, (limit, bucket) => {
      const name = nameOf(limit, bucket);
      const total = noTotal();
      const alongside = conversation?.get(name);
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
    const { at } = share;
    const conversation = this.conversationOf(call, at);
    for (const limit of this.limits) {
      const bucket = bucketOf(limit, call);
      if (!bucket) continue;
      const name = nameOf(limit, bucket);
      if (conversation) addAlongside(conversation, name, share);
      else if (call.conversationKey) addTo(this.waiting, call.conversationKey, [name, share]);
      if (!isTimed(share)) continue;
      const window = this.windows.get(name) ?? { shares: [], first: 0, total: noTotal() };
      this.windows.set(name, window);
      // A call that waited for approval is added before calls that ran earlier than it did.
      const place = window.shares.findLastIndex((other) => other.at <= share.at) + 1;
      window.shares.splice(Math.max(place, window.first), 0, share);
      addShare(window.total, share);
    }
  }

  private conversationOf(
    { conversationKey: key }: Call,
    at: number | undefined,
  ): Map<string, InConversation> | undefined {
    if (!key || at !== undefined || this.conversations.has(key)) return key && this.conversations.get(key);
    const conversation = new Map<string, InConversation>();
    for (const [name, share] of this.waiting.get(key) ?? []) addAlongside(conversation, name, share);
    this.waiting.delete(key);
    this.conversations.set(key, conversation);
    return conversation;
  }
}
