import { jsonb, pgTable, primaryKey, text, unique } from "drizzle-orm/pg-core";
import type { Money } from "@/sdk/src/contract";
import { users } from "./access";
import { bytes, instant, label, workspaceRef } from "./columns";

/** Slack hands each click to any one of an app's sockets, so an app can serve only one workspace. */
export const slackApps = pgTable("slack_apps", {
  workspaceId: workspaceRef().primaryKey(),
  appId: label().unique(),
  botId: label().notNull().unique(),
  teamId: label().notNull(),
  teamName: text().notNull(),
  /** The two tokens, encrypted. */
  sealed: bytes().notNull(),
  /** The most that may be decided in chat, in each currency. Empty for no cap. */
  cap: jsonb().$type<Money[]>().notNull(),
  changedBy: label().notNull(),
  changedAt: instant().notNull(),
});

/** A member's Slack user. Until they have entered their code in Slack, the row holds only that code. */
export const slackLinks = pgTable(
  "slack_links",
  {
    workspaceId: workspaceRef(),
    userId: label()
      .notNull()
      .references(() => users.id),
    codeHash: label(),
    slackUserId: label(),
    slackName: text(),
    /** When the code was made, and then when it was used. */
    since: instant().notNull().defaultNow(),
  },
  (t) => [primaryKey({ columns: [t.workspaceId, t.userId] }), unique().on(t.workspaceId, t.slackUserId)],
);
