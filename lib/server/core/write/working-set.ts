import type { Sql } from "@/db/client";
import { type Store, storeOn } from "@/db/store";
import { type Ask, askingTogether } from "@/db/together";
import { type Action, isRead } from "@/lib/domain/action";
import { valueAt } from "@/lib/domain/collections";
import { isStaffEvent, type Key, type LoggedEvent, timeOf } from "@/lib/domain/envelope";
import { foldAction } from "@/lib/domain/fold";
import { threadOf } from "@/lib/domain/twins";
import type { Workspace } from "@/lib/server/platform/caller";
import { type ActionRow, contextOf, eventsColumn, type TraceRow } from "../log/read";
import { learnTrace } from "./containers";
import { neighboursOf, type Probe, probeOf } from "./neighbours";

export interface Entry {
  key: Key;
  /** As stored, or undefined for a new action. */
  row?: ActionRow;
  events: LoggedEvent[];
  /** Whether `events` has the details of those that were stored before. */
  detailed: boolean;
  /** Cleared when an event is added. */
  action?: Action;
  /** The state of its trace that `action` was folded in. */
  trace?: TraceRow;
  touched: boolean;
}

export interface TraceEntry {
  stored?: TraceRow;
  current?: TraceRow;
}

export interface Wanted {
  actions?: readonly Key[];
  /** Actions whose details are needed too, for a reply. */
  detailed?: readonly Key[];
  traces?: readonly Key[];
  /** Places whose neighbours are needed. */
  probes?: readonly Probe[];
}

/** The part of a workspace's state that one transaction has loaded and changed. */
export class WorkingSet {
  readonly entries = new Map<Key, Entry>();
  readonly traces = new Map<Key, TraceEntry>();
  readonly ask: Ask;
  readonly store: Store;
  readonly added: LoggedEvent[] = [];
  private readonly unfolded = new Set<Entry>();
  /** Entries by twin key, by call key, and, if denied, by thread. Stale members do no harm. */
  private readonly groups = new Map<Key, Set<Entry>>();
  private readonly probed = new Set<string>();

  /** `horizon` hides the events from that seq on, which a rebuild has yet to replay. */
  constructor(
    readonly tx: Sql,
    readonly workspace: Workspace,
    private readonly horizon?: number,
  ) {
    this.ask = askingTogether(tx);
    this.store = storeOn(tx, workspace);
  }

  /** Asks at once, so that its queries travel with whatever was asked just before. */
  async load({ actions = [], detailed = [], traces = [], probes = [] }: Wanted): Promise<void> {
    const withDetails = this.claim(detailed, true);
    const plain = this.claim(actions, false);
    const keys = [...withDetails, ...plain];
    await Promise.all([
      this.loadEntries(withDetails, true),
      this.loadEntries(plain, false),
      // Events that name traces mostly name their own action's, which then need not be sought through the action.
      this.loadTraces(traces, traces.length > 0 ? [] : keys),
      this.loadNeighbours(probes),
    ]);
    await this.loadTraces(keys.flatMap((key) => this.entries.get(key)?.row?.traceKey ?? []));
  }

  private claim(keys: readonly Key[], detailed: boolean): Key[] {
    return keys.filter((key) => {
      if (this.entries.has(key)) return false;
      this.entries.set(key, { key, events: [], detailed, touched: false });
      return true;
    });
  }

  private async loadEntries(keys: Key[], detailed: boolean): Promise<void> {
    if (keys.length === 0) return;
    const { tx } = this;
    const rows = await this.ask(tx<(ActionRow & { events: string })[]>`
      select a.*, ${eventsColumn(tx, detailed, this.horizon)} from actions a
      where a.key = any(${keys}) and a.workspace_id + 0 = ${this.workspace.id}`);
    for (const { events, ...row } of rows) {
      const entry = this.entries.get(row.key) as Entry;
      entry.row = row;
      entry.events = JSON.parse(events) as LoggedEvent[];
      this.unfolded.add(entry);
    }
  }

  private async loadTraces(named: readonly Key[], ofActions: Key[] = []): Promise<void> {
    const keys = [...new Set(named)].filter((key) => !this.traces.has(key));
    for (const key of keys) this.traces.set(key, {});
    if (keys.length + ofActions.length === 0) return;
    const rows = await this.ask(this.tx<TraceRow[]>`
      select * from traces where workspace_id + 0 = ${this.workspace.id}
        and key = any(${keys}::text[] || array(select trace_key from actions where key = any(${ofActions})))`);
    for (const row of rows)
      if (!this.traces.get(row.key)?.current) this.traces.set(row.key, { stored: row, current: row });
  }

  private async loadNeighbours(probes: readonly Probe[]): Promise<void> {
    const query = neighboursOf(this.tx, this.workspace, probes, this.probed);
    if (query) await this.load({ actions: (await this.ask(query)).map(({ key }) => key) });
  }

  /** Loads what `around` needs for these actions, which need not be stored yet. */
  loadAround(actions: readonly Action[], extra: readonly Probe[] = []): Promise<void> {
    return this.loadNeighbours([...actions.filter((action) => !isRead(action)).map(probeOf), ...extra]);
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
    this.unfolded.delete(entry);
    if (isRead(action)) return action;
    for (const group of [action.twinKey, action.gated && action.callKey, action.denial && threadOf(action)]) {
      if (group) this.groups.set(group, (this.groups.get(group) ?? new Set()).add(entry));
    }
    return action;
  }

  /** Every loaded action in any of these groups. */
  membersOf(...groups: (Key | null | undefined)[]): Action[] {
    for (const entry of this.unfolded) this.fold(entry);
    const members = new Set<Action>();
    for (const group of groups) {
      for (const { action } of valueAt(this.groups, group) ?? []) if (action) members.add(action);
    }
    return [...members];
  }

  around(action: Action): Action[] {
    return this.membersOf(action.twinKey, action.callKey, threadOf(action)).filter(({ key }) => key !== action.key);
  }

  touch(entry: Entry): void {
    entry.touched = true;
    entry.action = undefined;
    this.unfolded.add(entry);
  }

  /** Its action and trace must be loaded, unless they are certainly new. */
  add(event: LoggedEvent): void {
    this.added.push(event);
    const { envelope, detail } = event;
    if (isStaffEvent(envelope)) return;
    const { action_key: key, trace_key: traceKey } = envelope;
    if (traceKey) {
      const trace = this.traces.get(traceKey) ?? {};
      trace.current = learnTrace(trace.current, this.workspace, envelope, detail, new Date(timeOf(envelope)));
      this.traces.set(traceKey, trace);
    }
    if (!key) return;
    const entry = this.entries.get(key) ?? { key, events: [], detailed: true, touched: false };
    this.entries.set(key, entry);
    entry.events.push(event);
    this.touch(entry);
  }
}
