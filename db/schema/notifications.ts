import { sql } from "drizzle-orm";
import { index, integer, jsonb, pgTable, primaryKey, text } from "drizzle-orm/pg-core";
import type { Key } from "@/lib/domain/envelope";
import type { Channel } from "@/lib/domain/notifications/channels";
import type { OutboundField, Topic } from "@/lib/domain/notifications/destination";
import type { DeliveryType } from "@/lib/domain/notifications/notice";
import { bytes, instant, key, label, whole, workspaceRef } from "./columns";

export const destinations = pgTable(
  "destinations",
  {
    id: label().primaryKey(),
    workspaceId: workspaceRef(),
    channel: text().$type<Channel>().notNull(),
    name: text().notNull(),
    region: text().notNull(),
    topics: text().array().$type<Topic[]>().notNull(),
    fields: text().array().$type<OutboundField[]>().notNull(),
    approverGroup: text(),
    /** E-mail only. With none, it goes to the members whom each topic concerns. */
    recipients: text().array().notNull(),
    /** The only part of the URL that is shown again, or the channel that the Slack app posts to. */
    host: text(),
    /** The URL and the signing secret, encrypted. */
    sealed: bytes(),
    /** How much of the log has been searched for things to send. */
    cursor: whole().notNull(),
    /** The log's size when open findings were last compared with those announced, and when that was. */
    findingsCursor: whole().notNull(),
    findingsCheckedAt: instant(),
    /** The part of the log that was handed to the stream: from the first, up to but not including the second. */
    streamedFrom: whole(),
    streamedTo: whole(),
    /** The end of the pause that the receiver last asked for. What is queued meanwhile waits for it too. */
    pausedUntil: instant(),
    /** Set when the receiver answered 410 Gone. */
    stoppedAt: instant(),
    /** The row outlives its removal, since an erasure's certificate must still name it. */
    removedAt: instant(),
    createdAt: instant().notNull().defaultNow(),
    /** Who last edited it, to tell whoever holds an older form. */
    changedBy: label(),
    changedAt: instant(),
  },
  (t) => [index("destinations_of_workspace").on(t.workspaceId)],
);

const destinationRef = () =>
  label()
    .notNull()
    .references(() => destinations.id);

/** What to send, as places in the log. The text is made at each try, so nothing here ever needs erasing. */
export const deliveries = pgTable(
  "deliveries",
  {
    id: label().primaryKey(),
    workspaceId: workspaceRef(),
    destinationId: destinationRef(),
    type: text().$type<DeliveryType>().notNull(),
    seq: whole().notNull(),
    /** How many events from `seq` on, for a piece of the stream. */
    count: integer().notNull(),
    actionKeys: text().array().$type<Key[]>().notNull(),
    findingKeys: text().array().$type<Key[]>().notNull(),
    /** One e-mail address, so that one bad mailbox does not repeat the message to the others. */
    recipient: text(),
    status: label().$type<"pending" | "delivered" | "failed" | "skipped">().notNull().default("pending"),
    tries: integer().notNull().default(0),
    dueAt: instant().notNull().defaultNow(),
    /** When it first set out. Even a try that failed may have arrived. */
    leftAt: instant(),
    /** Why it last failed, or why it was skipped. */
    problem: text(),
    /** Where the Slack app's message is, until it is deleted. */
    posted: jsonb().$type<{ channel: string; ts: string }>(),
    /** Tries at posting it that got no clear answer. Each may have left a message that Deedbook cannot find. */
    unanswered: integer().notNull().default(0),
    /** Set while the request in its message can still be decided: the last event that the message takes in. */
    shownSeq: whole(),
    /** The delivery whose message this one updates or deletes. */
    amends: label(),
    createdAt: instant().notNull().defaultNow(),
  },
  (t) => [
    index("deliveries_due").on(t.destinationId, t.dueAt).where(sql`status = 'pending'`),
    index("deliveries_in_trouble")
      .on(t.destinationId)
      .where(sql`status in ('pending', 'failed') and problem is not null`),
    index("deliveries_of_stream").on(t.destinationId).where(sql`type = 'log.appended'`),
    index("deliveries_kept_current").on(t.destinationId).where(sql`shown_seq is not null`),
    index("deliveries_by_time").on(t.workspaceId, t.createdAt),
    index("deliveries_of_action").using("gin", t.actionKeys),
  ],
);

/** Findings are not events, so each destination remembers those that it need not hear of again. */
export const announcedFindings = pgTable(
  "announced_findings",
  { destinationId: destinationRef(), findingKey: key().notNull() },
  (t) => [primaryKey({ columns: [t.destinationId, t.findingKey] })],
);

/** Requests to escalate, if they are still unanswered when they fall due. `seq` is the request's. */
export const escalations = pgTable(
  "escalations",
  { workspaceId: workspaceRef(), seq: whole().notNull(), actionKey: key().notNull(), dueAt: instant().notNull() },
  (t) => [primaryKey({ columns: [t.workspaceId, t.seq] })],
);
