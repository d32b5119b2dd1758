import { sql } from "drizzle-orm";
import { compiled, excluded, type Given, query } from "@/db/queries";
import { type erasedKeys, logHeads } from "@/db/schema/log";
import { settings } from "@/db/schema/settings";
import type { Store } from "@/db/store";
import { hasRoom } from "@/lib/domain/action-size";
import { valueAt } from "@/lib/domain/collections";
import type { Draft, Envelope, Key, LogEvent, Time } from "@/lib/domain/envelope";
import { fieldsOf, type LogEventType, timeAt } from "@/lib/domain/envelope";
import { canonicalJson } from "@/lib/log/canonical";
import { Frontier, leafHash, STORED_LEVEL } from "@/lib/log/merkle";
import type { Workspace } from "@/lib/server/platform/caller";
import type { Json } from "@/sdk/src/contract";
import { LoadedWorld } from "./loaded-world";
import { findErased, findResent } from "./loading";
import type { LogRows } from "./log-rows";
import { type SealedDraft, seal } from "./seal";
import type { WorkingSet } from "./working-set";

export interface Head {
  size: number;
  frontier: Buffer;
  lastRecordedAt: Date | null;
  settingsVersion: number;
  clock: Date;
  /** Among those that were asked about. */
  validKeyIds: string[];
}

/** Time never runs back by a little, as when the clock is nudged. By more, the clock was wrong and has been set right. */
const LARGEST_NUDGE_MS = 5000;

function timeAtLock({ clock, lastRecordedAt }: Head): Time {
  const behindMs = (lastRecordedAt ?? clock).getTime() - clock.getTime();
  return timeAt(lastRecordedAt && behindMs > 0 && behindMs <= LARGEST_NUDGE_MS ? lastRecordedAt : clock);
}

const moveHead = compiled((given: Given<{ size: number; frontier: Buffer; at: Time; settingsVersion: number }>) =>
  query.update(logHeads).set({
    size: sql`${given.size}`,
    frontier: sql`${given.frontier}`,
    lastRecordedAt: sql`${given.at}`,
    settingsVersion: sql`${given.settingsVersion}`,
  }),
);

const putSetting = compiled((given: Given<{ name: string; json: string }>) =>
  query
    .insert(settings)
    .values({ name: given.name, value: sql`${given.json}::jsonb` })
    .onConflictDoUpdate({ target: [settings.workspaceId, settings.name], set: { value: excluded(settings.value) } }),
);

/** A workspace's log, open for appending under its lock. Nothing is stored until the transaction commits. */
export class Book extends LoadedWorld {
  settingsVersion: number;
  readonly validKeyIds: readonly string[];
  private readonly tree: Frontier;
  private readonly lockedAt: Time;
  /** The content key of each dedupe key in the log, among those that were asked for. */
  private readonly seen = new Map<Key, Key | undefined>();
  private readonly erased = new Map<Key, Erased>();
  private readonly newSettings = new Map<string, Json>();
  private readonly opened: Pick<Head, "size" | "settingsVersion">;

  constructor(
    set: WorkingSet,
    readonly rows: LogRows,
    head: Head,
    known: Known,
  ) {
    super(set, timeAtLock(head));
    this.lockedAt = this.now;
    this.opened = head;
    this.settingsVersion = head.settingsVersion;
    this.validKeyIds = head.validKeyIds;
    this.tree = new Frontier(head.size, head.frontier);
    this.remember(known);
  }

  /** Reads and writes under the lock, in the same transaction as the events. */
  get store(): Store {
    return this.set.store;
  }

  get workspace(): Workspace {
    return this.set.workspace;
  }

  get size(): number {
    return this.tree.size;
  }

  setClock(time: Time | undefined): void {
    this.now = time ?? this.lockedAt;
  }

  private remember({ seen, erased }: Known): void {
    for (const { dedupeKey, contentKey } of seen) this.seen.set(dedupeKey as Key, contentKey ?? undefined);
    for (const row of erased) this.erased.set(row.key, row);
  }

  load(actionKeys: readonly Key[]): Promise<void> {
    return this.set.load({ actions: actionKeys });
  }

  /** Loads all that `offer` and `append` need to know about these drafts. */
  async loadFor(drafts: readonly Draft[]): Promise<void> {
    this.remember(
      await lookUp(
        this.set,
        drafts.map(({ event }) => event),
      ),
    );
  }

  /** An action is folded from all of its events under the lock, so it may have only so many. */
  hasRoomFor(event: LogEvent): boolean {
    const entry = valueAt(this.set.entries, event.action_key);
    return !entry || hasRoom({ events: entry.events.length, envelopeBytes: entry.envelopeBytes }, event);
  }

  /** Appends a draft unless the log has it already. Call `loadFor` first. */
  offer(draft: Draft | SealedDraft): "accepted" | "duplicate" | "conflict" | "full" {
    const { dedupe_key: key, content_key: content } = draft.event;
    if (key !== undefined && this.seen.has(key)) return this.seen.get(key) === content ? "duplicate" : "conflict";
    if (!this.hasRoomFor(draft.event)) return "full";
    this.append(draft);
    return "accepted";
  }

  private isErased(event: LogEvent): boolean {
    if (event.source === "person") return false;
    const first = valueAt(this.set.entries, event.action_key)?.events[0]?.envelope;
    if (first?.withheld && event.source !== "gate") return true;
    if (this.erased.size === 0) return false;
    const was = (kind: "action" | "trace" | "conversation", ...keys: (Key | null | undefined)[]): boolean =>
      keys.some((key) => valueAt(this.erased, key)?.[kind]);
    if (was("action", event.action_key, fieldsOf(event).supersedes_key)) return true;
    // A new request in an erased conversation keeps its detail, or nobody could read what they approve.
    if (event.source === "gate") return false;
    const parent = valueAt(this.set.traces, event.trace_key)?.current?.conversationKey;
    return was("trace", event.trace_key) || was("conversation", event.conversation_key, parent);
  }

  append<Type extends LogEventType>(draft: Draft<Type> | SealedDraft<Type>): Envelope<Type> {
    const event: LogEvent = draft.event;
    const withheld = this.isErased(event);
    const stored = withheld ? {} : ("stored" in draft ? draft : seal(this.workspace, draft)).stored;
    // A report's facts become its envelope, as a copy is dear. Any other's time must be set afresh if it is retried.
    const envelope = (
      event.source === "reported" ? event : { ...event, occurred_at: event.occurred_at ?? this.now }
    ) as Envelope;
    envelope.seq = this.tree.size;
    envelope.recorded_at = this.now;
    envelope.detail_digest = stored.detailDigest;
    envelope.evidence_digest = stored.evidenceDigest;
    envelope.withheld = withheld ? "erased" : undefined;
    const text = canonicalJson(envelope);
    const leaf = leafHash(text);
    const { seq } = envelope;
    this.rows.events.push({
      seq,
      eventType: event.event_type,
      source: event.source,
      dedupeKey: event.dedupe_key,
      actionKey: event.action_key,
      traceKey: event.trace_key,
      conversationKey: event.conversation_key,
      leafPrefix: leaf.readInt32BE(0),
      envelope: text,
    });
    if (stored.body) this.rows.details.push({ seq, body: stored.body });
    if (stored.sealed) this.rows.evidence.push({ seq, sealed: stored.sealed });
    this.tree.append(leaf, (level, index, hash) => {
      if (level >= STORED_LEVEL) this.rows.nodes.push({ level, index, hash });
    });
    if (event.dedupe_key) this.seen.set(event.dedupe_key, event.content_key);
    this.set.add({ envelope, detail: stored.body ? (draft.detail ?? null) : null }, text.length);
    return envelope as Envelope<Type>;
  }

  /** Makes every node read the settings and the catalogue again before its next write. */
  settingsChanged(): void {
    this.settingsVersion += 1;
  }

  setSetting(name: string, value: Json): void {
    this.settingsChanged();
    this.newSettings.set(name, value);
  }

  /** Stores the appended events and the settings, and moves the head. */
  async write(): Promise<void> {
    const { store, size, settingsVersion } = this;
    if (size === this.opened.size && settingsVersion === this.opened.settingsVersion) return;
    await Promise.all([
      this.rows.write(),
      ...[...this.newSettings].map(([name, value]) => putSetting(store, { name, json: JSON.stringify(value) })),
      moveHead(store, {
        size,
        settingsVersion,
        frontier: this.tree.toBytes(),
        at: this.lockedAt,
      }),
    ]);
  }
}

type Erased = typeof erasedKeys.$inferSelect;

/** What the log already says about some drafts. */
export interface Known {
  seen: { dedupeKey: Key | null; contentKey: Key | null }[];
  erased: Erased[];
}

function keysIn(
  all: readonly LogEvent[],
  field: "dedupe_key" | "action_key" | "trace_key" | "conversation_key",
): Key[] {
  const keys = new Set(all.map((event) => event[field]));
  keys.delete(undefined);
  return [...keys] as Key[];
}

/** Asks at once, so that its queries travel with the lock. */
export async function lookUp(set: WorkingSet, all: readonly LogEvent[], gated: readonly Key[] = []): Promise<Known> {
  const [actions, traces, dedupe] = [keysIn(all, "action_key"), keysIn(all, "trace_key"), keysIn(all, "dedupe_key")];
  const named = [...gated, ...actions, ...traces, ...keysIn(all, "conversation_key")];
  const [seen, erased] = await Promise.all([
    dedupe.length === 0 ? [] : findResent(set.store, { keys: dedupe }),
    named.length === 0 ? [] : findErased(set.store, { keys: named }),
    set.load({ actions, traces }),
  ]);
  return { seen, erased };
}
