import { sql } from "drizzle-orm";
import { boolean, index, integer, pgTable, primaryKey, smallint, text, uniqueIndex } from "drizzle-orm/pg-core";
import { bytes, instant, key, label, whole, workspaceId, workspaceRef } from "./columns";

/** One row a workspace. Its lock puts all of that workspace's writes in one order. */
export const logHeads = pgTable("log_heads", {
  workspaceId: workspaceRef().primaryKey(),
  size: whole().notNull().default(0),
  /** The roots of the tree's perfect subtrees, largest first, 32 bytes each. */
  frontier: bytes().notNull(),
  lastRecordedAt: instant(),
  /** Raised by every change of settings, so that a node knows when its copy is stale. */
  settingsVersion: integer().notNull().default(0),
});

/** Insert-only. Every other column repeats a field of `envelope`, and `verify` holds them to it. */
export const events = pgTable(
  "events",
  {
    workspaceId: workspaceId(),
    seq: whole().notNull(),
    eventType: label().notNull(),
    source: label().notNull(),
    dedupeKey: key(),
    actionKey: key(),
    traceKey: key(),
    conversationKey: key(),
    /** The first four bytes of the leaf's hash, so that `verify` can name the very event that was changed. */
    leafPrefix: integer().notNull(),
    envelope: text().notNull(),
  },
  (t) => [
    primaryKey({ columns: [t.workspaceId, t.seq] }),
    uniqueIndex("events_dedupe").on(t.dedupeKey).where(sql`dedupe_key is not null`),
    index("events_of_action").on(t.actionKey).where(sql`action_key is not null`),
    // An action's events are reached through `actions`, which knows its trace even when they do not.
    index("events_of_trace").on(t.traceKey).where(sql`action_key is null and trace_key is not null`),
    index("events_of_conversation")
      .on(t.conversationKey)
      .where(sql`action_key is null and conversation_key is not null`),
    // Without `seq`, equal entries are stored once, at a sixth of the size. It leads to the rare kinds of event.
    index("events_by_kind").on(t.workspaceId, t.source, t.eventType),
    index("events_by_people").on(t.workspaceId, t.eventType, t.seq).where(sql`source = 'person'`),
  ],
);

/** `body` is JSON text, not jsonb, because the envelope holds the digest of these exact bytes. */
export const details = pgTable(
  "details",
  { workspaceId: workspaceId(), seq: whole().notNull(), body: text().notNull() },
  (t) => [primaryKey({ columns: [t.workspaceId, t.seq] })],
);

export const evidence = pgTable(
  "evidence",
  { workspaceId: workspaceId(), seq: whole().notNull(), sealed: bytes().notNull() },
  (t) => [primaryKey({ columns: [t.workspaceId, t.seq] })],
);

/** The tree's upper nodes. Those below are cheap to hash again from the events. */
export const treeNodes = pgTable(
  "tree_nodes",
  { workspaceId: workspaceId(), level: smallint().notNull(), index: whole().notNull(), hash: bytes().notNull() },
  (t) => [primaryKey({ columns: [t.workspaceId, t.level, t.index] })],
);

/** Conversations, traces and actions that were erased. What is reported of them later is stored without detail. */
export const erasedKeys = pgTable(
  "erased_keys",
  {
    workspaceId: workspaceId(),
    key: key().notNull(),
    // One customer's conversation and another's action may have the same id, and so the same key.
    conversation: boolean().notNull().default(true),
    trace: boolean().notNull().default(true),
    action: boolean().notNull().default(true),
  },
  (t) => [primaryKey({ columns: [t.key, t.workspaceId] })],
);
