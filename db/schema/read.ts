import { sql } from "drizzle-orm";
import { boolean, date, index, integer, numeric, pgTable, primaryKey, text, unique } from "drizzle-orm/pg-core";
import type { Answer } from "@/lib/domain/oversight/request";
import { RARE_TRAITS } from "@/lib/domain/traits";
import type { FindingKind, State } from "@/sdk/src/contract";
import { instant, key, label, whole, workspaceId } from "./columns";

// Read tables: a function of the log, remade by `deedbook rebuild`. Columns marked "detail" are null once erased.

export const actions = pgTable(
  "actions",
  {
    workspaceId: workspaceId(),
    key: key().notNull(),
    firstSeq: whole().notNull(),
    lastSeq: whole().notNull(),
    at: instant().notNull(),
    timed: boolean().notNull(),
    gated: boolean().notNull(),
    state: label().$type<State>().notNull(),
    /** A denial stands, even if it ran anyway. */
    denied: boolean().notNull(),
    traceKey: key(),
    conversationKey: key(),
    tenantKey: key(),
    customerKey: key(),
    targetKey: key(),
    compensatesKey: key(),
    tool: label(),
    operation: label(),
    kind: label(),
    reviewMode: label(),
    agentId: label(),
    agentVersion: label(),
    amountMinor: whole(),
    currency: label(),
    attempts: integer().notNull(),
    unknownAttempts: integer().notNull(),
    refusals: integer().notNull(),
    hasIdempotencyKey: boolean().notNull(),
    /** Every outside reference, standing, pending or reversed. */
    refs: text().array(),
    standingEffects: integer().notNull(),
    /** The sum of its standing effects. */
    paidMinor: whole(),
    paidCurrency: label(),
    /** When its first standing effect happened. */
    effectAt: instant(),
    /** From when it counts towards limits, in milliseconds: 0 if no time was recorded, and null if it does not count. */
    countedAt: whole(),
    /** The next deadline that the gate must act on: an approval's, or a lease's. */
    dueAt: instant(),
    /** The kinds of finding that hold for it now. */
    findingKinds: text().array().$type<FindingKind[]>(),
    /** The bits of `TRAITS`. */
    traits: integer().notNull().default(0),
    /** Set if it needed a person. See `lib/domain/oversight/request.ts`. */
    answer: label().$type<Answer>(),
    askedFor: label(),
    votes: text().array(),
    // detail
    actionId: text(),
    customerId: text(),
    tenantId: text(),
    target: text(),
    consequence: text(),
  },
  (t) => [
    primaryKey({ columns: [t.key, t.workspaceId] }),
    index("actions_by_time").on(t.workspaceId, t.at, t.firstSeq),
    index("actions_of_trace").on(t.traceKey, t.lastSeq).where(sql`trace_key is not null`),
    index("actions_of_conversation").on(t.conversationKey, t.lastSeq).where(sql`conversation_key is not null`),
    index("actions_by_state").on(t.workspaceId, t.state, t.at, t.firstSeq).where(sql`state <> 'completed'`),
    // Equal entries are stored once, so it is small enough to read whole for a rare value of any of its columns.
    index("actions_by_facets").on(t.workspaceId, t.tool, t.kind, t.agentId),
    index("actions_of_tenant").on(t.tenantKey).where(sql`tenant_key is not null`),
    // These two serve limits too. A target or a customer has few actions, so one index costs less than two.
    index("actions_on_target").on(t.targetKey, t.countedAt, t.firstSeq).where(sql`target_key is not null`),
    index("actions_of_customer").on(t.customerKey, t.countedAt, t.firstSeq).where(sql`customer_key is not null`),
    index("actions_corrections").on(t.compensatesKey).where(sql`compensates_key is not null`),
    index("actions_by_traits")
      .on(t.workspaceId, t.traits, t.at)
      .where(sql.raw(`traits & ${RARE_TRAITS} <> 0`)),
    // It holds all that the ranking of retries counts, so that no row need be read.
    index("actions_retries")
      .on(t.workspaceId, t.at, t.attempts, t.customerKey, t.tenantKey, t.agentId, t.agentVersion, t.key)
      .where(sql`attempts > 1`),
    // What counts towards limits, in the order in which it leaves their windows.
    index("actions_counted").on(t.workspaceId, t.countedAt, t.firstSeq).where(sql`counted_at is not null`),
    ...(["conversationKey", "tenantKey"] as const).map((lane) =>
      index(`actions_counted_by_${lane.replace("Key", "")}`)
        .on(t[lane], t.countedAt, t.firstSeq)
        .where(sql.raw(`counted_at is not null and ${lane.replace("Key", "_key")} is not null`)),
    ),
    index("actions_due").on(t.dueAt).where(sql`due_at is not null`),
    index("actions_by_reference").using("gin", t.refs).where(sql`refs is not null`),
  ],
);

export const traces = pgTable(
  "traces",
  {
    workspaceId: workspaceId(),
    key: key().notNull(),
    firstSeq: whole().notNull(),
    at: instant().notNull(),
    timed: boolean().notNull(),
    conversationKey: key(),
    /** From `trace.annotated`: what actions that name no agent inherit. */
    agentId: label(),
    agentVersion: label(),
    model: label(),
    /** The time of the annotation that named the agent. The earliest wins, being the outermost. */
    agentAt: instant(),
    // detail
    traceId: text(),
  },
  (t) => [
    primaryKey({ columns: [t.key, t.workspaceId] }),
    index("traces_by_time").on(t.workspaceId, t.at, t.firstSeq),
    index("traces_of_conversation").on(t.conversationKey).where(sql`conversation_key is not null`),
  ],
);

export const conversations = pgTable(
  "conversations",
  {
    workspaceId: workspaceId(),
    key: key().notNull(),
    firstSeq: whole().notNull(),
    at: instant().notNull(),
    timed: boolean().notNull(),
    customerKey: key(),
    agentId: label(),
    // detail
    conversationId: text(),
    customerId: text(),
  },
  (t) => [
    primaryKey({ columns: [t.key, t.workspaceId] }),
    index("conversations_by_time").on(t.workspaceId, t.at, t.firstSeq),
    index("conversations_of_customer").on(t.customerKey).where(sql`customer_key is not null`),
  ],
);

/** Actions summed by UTC day, so that facets, charts and rates cost the same at any size. '' stands for "none". */
export const actionCounts = pgTable(
  "action_counts",
  {
    workspaceId: workspaceId(),
    day: date().notNull(),
    tool: label().notNull(),
    operation: label().notNull(),
    kind: label().notNull(),
    agentId: label().notNull(),
    agentVersion: label().notNull(),
    state: label().$type<State>().notNull(),
    gated: boolean().notNull(),
    traits: integer().notNull().default(0),
    /** That of what was paid or, if nothing was, of what was asked for. */
    currency: label().notNull().default(""),
    actions: whole().notNull(),
    attempts: whole().notNull(),
    unknownAttempts: whole().notNull(),
    retries: whole().notNull(),
    withIdempotencyKey: whole().notNull(),
    withReference: whole().notNull(),
    withCustomer: whole().notNull(),
    // Wider than bigint, so that no absurd amounts can make a commit fail.
    askedMinor: numeric({ mode: "number" }).notNull().default(0),
    paidMinor: numeric({ mode: "number" }).notNull().default(0),
  },
  (t) => [
    unique("action_counts_group").on(
      t.workspaceId,
      t.day,
      t.tool,
      t.operation,
      t.kind,
      t.agentId,
      t.agentVersion,
      t.state,
      t.gated,
      t.traits,
      t.currency,
    ),
  ],
);
