import type { Statement } from "@/db/bulk";
import type { Sql } from "@/db/client";
import type { Store } from "@/db/store";
import type { Action } from "@/lib/domain/action";
import { valueAt } from "@/lib/domain/collections";
import type { Draft, Envelope, Key, LogEvent, Time } from "@/lib/domain/envelope";
import { fieldsOf, type LogEventType, timeAt } from "@/lib/domain/envelope";
import type { World } from "@/lib/domain/gate/events";
import { canonicalJson } from "@/lib/log/canonical";
import { Frontier, leafHash, STORED_LEVEL } from "@/lib/log/merkle";
import type { Workspace } from "@/lib/server/platform/caller";
import type { Json } from "@/sdk/src/contract";
import type { LogRows } from "./log-rows";
import { type SealedDraft, seal } from "./seal";
import type { WorkingSet } from "./working-set";

export interface Head {
  size: number;
  frontier: Buffer;
  lastRecordedAt: Date | null;
  settingsVersion: number;
  /** Among those that were asked about. */
  validKeyIds: string[];
}

/** A workspace's log, open for appending under its lock. Nothing is stored until the transaction commits. */
export class Book implements World {
  /** Never earlier than the last commit, whatever this node's clock says. */
  now: Time;
  settingsVersion: number;
  readonly validKeyIds: readonly string[];
  private readonly tree: Frontier;
  private readonly lockedAt: Time;
  /** The content key of each dedupe key in the log, among those that were asked for. */
  private readonly seen = new Map<Key, Key | undefined>();
  private readonly erased = new Set<Key>();
  private readonly extra: Statement[] = [];

  constructor(
    readonly set: WorkingSet,
    readonly rows: LogRows,
    head: Head,
    known: Known,
  ) {
    this.lockedAt = timeAt(Math.max(Date.now(), head.lastRecordedAt?.getTime() ?? 0));
    this.now = this.lockedAt;
    this.settingsVersion = head.settingsVersion;
    this.validKeyIds = head.validKeyIds;
    this.tree = new Frontier(head.size, head.frontier);
    this.remember(known);
  }

  get tx(): Sql {
    return this.set.tx;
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
    for (const { dedupeKey, contentKey } of seen) this.seen.set(dedupeKey, contentKey ?? undefined);
    for (const { key } of erased) this.erased.add(key);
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

  action(key: Key): Action | undefined {
    return this.set.action(key);
  }

  around(action: Action): Action[] {
    return this.set.around(action);
  }

  /** Appends a draft unless the log has it already. Call `loadFor` first. */
  offer(draft: Draft | SealedDraft): "accepted" | "duplicate" | "conflict" {
    const { dedupe_key: key, content_key: content } = draft.event;
    if (key !== undefined && this.seen.has(key)) return this.seen.get(key) === content ? "duplicate" : "conflict";
    this.append(draft);
    return "accepted";
  }

  private isErased(event: LogEvent): boolean {
    if (event.source === "person") return false;
    const first = valueAt(this.set.entries, event.action_key)?.events[0]?.envelope;
    if (first?.withheld && event.source !== "gate") return true;
    if (this.erased.size === 0) return false;
    const keys = [event.action_key, fieldsOf(event).supersedes_key];
    // A new request in an erased conversation keeps its detail, or nobody could read what they approve.
    if (event.source !== "gate") {
      const parent = valueAt(this.set.traces, event.trace_key)?.current?.conversationKey;
      keys.push(event.trace_key, event.conversation_key, parent ?? undefined);
    }
    return keys.some((key) => key !== undefined && this.erased.has(key));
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
    const workspaceId = this.workspace.id;
    const { seq } = envelope;
    this.rows.events.push({
      workspaceId,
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
    if (stored.body) this.rows.details.push({ workspaceId, seq, body: stored.body });
    if (stored.sealed) this.rows.evidence.push({ workspaceId, seq, sealed: stored.sealed });
    this.tree.append(leaf, (level, index, hash) => {
      if (level >= STORED_LEVEL) this.rows.nodes.push({ workspaceId, level, index, hash });
    });
    if (event.dedupe_key) this.seen.set(event.dedupe_key, event.content_key);
    this.set.add({ envelope, detail: stored.body ? (draft.detail ?? null) : null });
    return envelope as Envelope<Type>;
  }

  /** Makes every node read the settings and the catalogue again before its next write. */
  settingsChanged(): void {
    this.settingsVersion += 1;
  }

  setSetting(name: string, value: Json): void {
    this.settingsChanged();
    this.extra.push(this.tx`
      insert into settings (workspace_id, name, value) values (${this.workspace.id}, ${name}, ${JSON.stringify(value)}::text::jsonb)
      on conflict (workspace_id, name) do update set value = excluded.value`);
  }

  /** What stores the appended events and moves the head. */
  statements(): Statement[] {
    return [
      ...this.rows.take(),
      ...this.extra,
      this.tx`update log_heads set size = ${this.tree.size}, frontier = ${this.tree.toBytes()},
           last_recorded_at = ${this.lockedAt}, settings_version = ${this.settingsVersion}
         where workspace_id = ${this.workspace.id}`,
    ];
  }
}

/** What the log already says about some drafts. */
export interface Known {
  seen: { dedupeKey: Key; contentKey: Key | null }[];
  erased: { key: Key }[];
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
  const { tx, workspace, ask } = set;
  const [actions, traces, dedupe] = [keysIn(all, "action_key"), keysIn(all, "trace_key"), keysIn(all, "dedupe_key")];
  const named = [...gated, ...actions, ...traces, ...keysIn(all, "conversation_key")];
  const [seen, erased] = await Promise.all([
    dedupe.length === 0
      ? []
      : ask(tx<Known["seen"]>`
      select dedupe_key, substring(envelope from '"content_key":"([^"]+)"') as content_key from events
      where dedupe_key = any(${dedupe}) and workspace_id + 0 = ${workspace.id}`),
    named.length === 0
      ? []
      : ask(tx<Known["erased"]>`
      select key from erased_keys
      where exists (select from erased_keys) and key = any(${named}) and workspace_id + 0 = ${workspace.id}`),
    set.load({ actions, traces }),
  ]);
  return { seen, erased };
}
