import type { Store } from "@/db/store";
import type { Action } from "@/lib/domain/action";
import { valueAt } from "@/lib/domain/collections";
import { type Detail, isStaffEvent, type Key, type LoggedEvent, proposalIn, timeOf } from "@/lib/domain/envelope";
import type { TheRecord } from "@/lib/domain/facts";
import { foldAction } from "@/lib/domain/fold";
import { keysAround } from "@/lib/domain/history/filings";
import type { ActionNeed, History, Need, TotalNeed } from "@/lib/domain/history/needs";
import { type CallsNeed, isActionNeed } from "@/lib/domain/history/needs";
import { threadQuestionOf } from "@/lib/domain/history/revisits";
import { searchesFor } from "@/lib/domain/history/searches";
import type { Total, TotalQuestion } from "@/lib/domain/limits/buckets";
import { MOST_WEIGHED } from "@/lib/domain/twins";
import type { Workspace } from "@/lib/server/platform/caller";
import { keysOf } from "@/lib/server/platform/keys";
import { type Pending, Totals } from "../limits/totals";
import { parseEnvelope } from "../log/fields";
import { type ActionRow, contextOf, type TraceRow } from "../log/read";
import type { ThreadQuestion } from "../log/thread";
import { learnTrace } from "./containers";
import { EarlierCalls } from "./earlier-calls";
import { findActions, findDetail, findEnvelopes, findEventsWithDetails, findTraces } from "./loading";
import { Shelves } from "./shelves";

/** An action in a transaction's hands. */
export interface Entry {
  key: Key;
  /** As stored, or undefined for a new action. */
  row?: ActionRow;
  /** The stored ones, then those that were added. */
  events: LoggedEvent[];
  storedEvents: number;
  envelopeBytes: number;
  /** How much of the stored events' details `events` has. */
  details: "all" | "proposal" | "none";
  /** Its fold from before any event was added. */
  original?: Action;
  /** Cleared when an event is added. */
  action?: Action;
  /** The state of its trace that `action` was folded in. */
  trace?: TraceRow;
  /** Its row and its findings must be worked out again. */
  touched: boolean;
}

export interface TraceEntry {
  stored?: TraceRow;
  current?: TraceRow;
}

export interface Wanted {
  actions?: readonly Key[];
  /** Actions whose details are wanted too, for a reply. */
  detailed?: readonly Key[];
  traces?: readonly Key[];
  /** The `keysAround` of actions that are known beforehand. Looking under them now saves a round trip later. */
  around?: readonly Key[];
  /** Likewise, the threads that their facts will come from. */
  threads?: readonly ThreadQuestion[];
  /** So too with the totals that will be asked for. */
  totals?: readonly TotalQuestion[];
}

export interface Limits {
  /** Hides the events from this seq on, which a rebuild has yet to replay. */
  horizon?: number;
  /** For work that can be done in parts: loading more events than this throws; see `isTooHeavy`. */
  mostEvents?: number;
}

const TOO_HEAVY = "This is too much to load for one commit.";

export const isTooHeavy = (error: unknown): boolean => error instanceof Error && error.message === TOO_HEAVY;

const blankEntry = (key: Key, details: Entry["details"]): Entry => ({
  key,
  events: [],
  storedEvents: 0,
  envelopeBytes: 0,
  details,
  touched: false,
});

/** The part of a workspace's state that one transaction has loaded and changed. */
export class WorkingSet implements History {
  readonly entries = new Map<Key, Entry>();
  readonly traces = new Map<Key, TraceEntry>();
  readonly added: LoggedEvent[] = [];
  readonly shelves: Shelves;
  readonly totals: Totals;
  private readonly unfolded = new Set<Entry>();
  /** The entries under each key, as the filings would have them. Stale members do no harm. */
  private readonly filed = new Map<Key, Set<Entry>>();
  private readonly earlierCalls: EarlierCalls;
  private eventsLeft: number;

  constructor(
    readonly store: Store,
    readonly workspace: Workspace,
    private readonly limits: Limits = {},
  ) {
    this.eventsLeft = limits.mostEvents ?? Number.MAX_SAFE_INTEGER - 1;
    this.earlierCalls = new EarlierCalls(store, workspace, (weight) => this.spend(weight));
    this.totals = new Totals(store, keysOf(workspace));
    this.shelves = new Shelves(store, () =>
      [...this.entries.values()].flatMap(({ key, row, events }) => (row || events.length === 0 ? key : [])),
    );
  }

  /** Asks at once, so that its queries travel with whatever was asked just before. */
  async load({
    actions = [],
    detailed = [],
    traces = [],
    around = [],
    threads = [],
    totals = [],
  }: Wanted): Promise<void> {
    const withDetails = this.claim(detailed, "all");
    const plain = this.claim(actions, "none");
    const keys = [...withDetails, ...plain];
    await Promise.all([
      this.loadRows(keys),
      this.loadEvents(withDetails, true),
      this.loadEvents(plain, false),
      // Events that name traces mostly name their own action's, which then need not be sought through the action.
      this.loadTraces(traces, traces.length > 0 ? [] : keys),
      this.shelves.lookUnder(around),
      this.earlierCalls.load(threads),
      this.totals.load(totals),
    ]);
    await this.loadTraces(keys.flatMap((key) => this.entries.get(key)?.row?.traceKey ?? []));
  }

  private spend(events: number): void {
    this.eventsLeft -= Math.ceil(events);
    if (this.eventsLeft < 0) throw new Error(TOO_HEAVY);
  }

  private claim(keys: readonly Key[], details: Entry["details"]): Key[] {
    return keys.filter((key) => !this.entries.has(key) && this.entries.set(key, blankEntry(key, details)));
  }

  private async loadRows(keys: Key[]): Promise<void> {
    if (keys.length === 0) return;
    for (const row of await findActions(this.store, { keys })) (this.entries.get(row.key) as Entry).row = row;
  }

  private async loadEvents(keys: Key[], detailed: boolean): Promise<void> {
    if (keys.length === 0) return;
    const [most, before] = [this.eventsLeft + 1, this.limits.horizon ?? Number.MAX_SAFE_INTEGER];
    const rows: { key: Key | null; envelope: string; body?: string | null; fits?: boolean }[] = detailed
      ? await findEventsWithDetails(this.store, { keys, most })
      : await findEnvelopes(this.store, { keys, before, most });
    this.spend(rows.length);
    const loaded = new Set<Entry>();
    for (const { key, envelope, body, fits } of rows) {
      const entry = this.entries.get(key as Key) as Entry;
      entry.events.push({ envelope: parseEnvelope(envelope), detail: body ? (JSON.parse(body) as Detail) : null });
      entry.storedEvents += 1;
      entry.envelopeBytes += envelope.length;
      if (!fits) entry.details = "none";
      loaded.add(entry);
    }
    for (const entry of loaded) {
      entry.events.sort((a, b) => a.envelope.seq - b.envelope.seq);
      this.unfolded.add(entry);
    }
  }

  private async loadTraces(named: readonly Key[], ofActions: Key[] = []): Promise<void> {
    const keys = [...new Set(named)].filter((key) => !this.traces.has(key));
    for (const key of keys) this.traces.set(key, {});
    if (keys.length + ofActions.length === 0) return;
    for (const row of await findTraces(this.store, { keys, ofActions })) {
      if (!this.traces.get(row.key)?.current) this.traces.set(row.key, { stored: row, current: row });
    }
  }

  private async loadProposal({ key }: Action): Promise<void> {
    const entry = this.entries.get(key) as Entry;
    const proposal = proposalIn(entry.events);
    const [stored] = proposal ? await findDetail(this.store, { seq: proposal.envelope.seq }) : [];
    if (proposal && stored) proposal.detail = JSON.parse(stored.body) as Detail;
    entry.details = "proposal";
  }

  has(need: Need): boolean {
    if (need.type === "total") return this.totals.has(need);
    if (need.type === "proposal") return this.entries.get(need.of.key)?.details !== "none";
    if (need.type === "earlier calls") return this.threadsOf(need).every((question) => this.earlierCalls.has(question));
    const { shelves } = this;
    return shelves.hasNothingUnder(keysAround(need.of)) || searchesFor(need).every((search) => shelves.hasRead(search));
  }

  /** Loads what answers these needs. */
  async gather(needs: readonly Need[]): Promise<void> {
    await Promise.all([
      this.shelves.lookUnder(needs.filter(isActionNeed).flatMap((need) => keysAround(need.of))),
      this.totals.load(needs.filter((need) => need.type === "total")),
    ]);
    const missing = needs.filter((need) => !this.has(need));
    if (missing.length === 0) return;
    const searches = missing.flatMap((need) => (isActionNeed(need) ? searchesFor(need) : []));
    await Promise.all([
      this.shelves.find(searches, MOST_WEIGHED).then((actions) => this.load({ actions })),
      this.earlierCalls.load(missing.flatMap((need) => (need.type === "earlier calls" ? this.threadsOf(need) : []))),
      ...missing.flatMap((need) => (need.type === "proposal" ? this.loadProposal(need.of) : [])),
    ]);
  }

  recall(need: ActionNeed): Action[] {
    if (!this.has(need)) throw new Error(`The need for ${need.type} was not declared.`);
    return this.inHandUnder(keysAround(need.of)).flatMap(({ action }) => action ?? []);
  }

  /** A trace that has yet to learn its conversation may hold calls that the conversation does not show. */
  private threadsOf({ of: action, sources }: CallsNeed): ThreadQuestion[] {
    const trace = valueAt(this.traces, action.traceKey)?.stored;
    const isApart = action.conversationKey !== undefined && trace?.conversationKey === null;
    return [
      { ...threadQuestionOf(action), sources },
      ...(isApart ? [{ by: "traceKey", key: trace.key, sources } as const] : []),
    ];
  }

  record(need: CallsNeed): TheRecord {
    const changed = [...this.entries.values()]
      .filter(({ touched }) => touched)
      .map(({ key, events }) => ({
        action: this.action(key) as Action,
        envelopes: events.map(({ envelope }) => envelope),
      }));
    return this.earlierCalls.recordOf(need.of.key, this.threadsOf(need), changed);
  }

  total(need: TotalNeed): Total {
    const pending: Pending[] = [];
    for (const { key, row, touched } of this.entries.values()) {
      if (key === need.of.key) pending.push({ row });
      else if (touched) pending.push({ row, action: this.action(key) });
    }
    return this.totals.totalFor(need, pending);
  }

  inHandUnder(keys: readonly Key[]): Entry[] {
    for (const entry of this.unfolded) this.fold(entry);
    const members = new Set<Entry>();
    for (const key of keys) for (const entry of this.filed.get(key) ?? []) members.add(entry);
    return [...members];
  }

  action(key: Key): Action | undefined {
    const entry = this.entries.get(key);
    return entry && entry.events.length > 0 ? (entry.action ?? this.fold(entry)) : undefined;
  }

  private fold(entry: Entry): Action {
    const envelopes = entry.events.map(({ envelope }) => envelope);
    const guess = entry.row?.traceKey ?? envelopes.find((envelope) => envelope.trace_key)?.trace_key;
    const foldIn = (traceKey?: Key): Action => {
      entry.trace = valueAt(this.traces, traceKey)?.current;
      return foldAction(envelopes, contextOf(entry.trace));
    };
    let action = foldIn(guess);
    if (action.traceKey !== guess) action = foldIn(action.traceKey);
    entry.action = action;
    if (entry.events.length === entry.storedEvents) entry.original ??= action;
    this.unfolded.delete(entry);
    // Under a thread only denials are looked for. Its untimed twins are found here by their likenesses.
    for (const key of action.denial ? keysAround(action) : action.likenesses) {
      this.filed.set(key, (this.filed.get(key) ?? new Set()).add(entry));
    }
    return action;
  }

  /** The action as its stored row and filings have it. */
  asStored({ row, events, storedEvents, original }: Entry): Action | undefined {
    if (!row || storedEvents === 0) return undefined;
    if (original && (original.conversationKey ?? null) === row.conversationKey) return original;
    const envelopes = events.slice(0, storedEvents).map(({ envelope }) => envelope);
    return foldAction(envelopes, { conversationKey: row.conversationKey ?? undefined });
  }

  touch(entry: Entry): void {
    entry.touched = true;
    entry.action = undefined;
    this.unfolded.add(entry);
  }

  /** Has a loaded action's row and findings worked out again, though it has no new event. */
  touchStored(key: Key): void {
    const entry = this.entries.get(key);
    if (entry?.row) this.touch(entry);
  }

  /** Its action and trace must be loaded, unless they are certainly new. */
  add(event: LoggedEvent, envelopeBytes = 0): void {
    this.added.push(event);
    const { envelope } = event;
    if (isStaffEvent(envelope)) return;
    const { action_key: key, trace_key: traceKey } = envelope;
    if (traceKey) {
      const trace = this.traces.get(traceKey) ?? {};
      trace.current = learnTrace(trace.current, traceKey, this.workspace, event, new Date(timeOf(envelope)));
      this.traces.set(traceKey, trace);
    }
    if (!key) return;
    const entry = this.entries.get(key) ?? blankEntry(key, "all");
    this.entries.set(key, entry);
    entry.events.push(event);
    entry.envelopeBytes += envelopeBytes;
    this.touch(entry);
  }
}
