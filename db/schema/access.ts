import { boolean, index, integer, pgTable, primaryKey, text } from "drizzle-orm/pg-core";
import type { Ability, Grant, Role } from "@/lib/domain/permissions";
import { bytes, instant, label, whole, workspaceRef } from "./columns";
import { workspaces } from "./workspaces";

/** One account a person, across all workspaces. */
export const users = pgTable("users", {
  id: label().primaryKey(),
  email: text().notNull().unique(),
  name: text(),
  passwordHash: text(),
  /** The workspace whose admin made the link that set the password, and who may therefore know it. */
  passwordFrom: integer().references(() => workspaces.id),
  /** Their issuer and subject at the company's identity provider. */
  ssoSubject: text().unique(),
  createdAt: instant().notNull().defaultNow(),
});

const userRef = () => label().references(() => users.id);

export const members = pgTable(
  "members",
  {
    workspaceId: workspaceRef(),
    userId: userRef().notNull(),
    roles: text().array().$type<Role[]>().notNull(),
    grants: text().array().$type<Grant[]>().notNull(),
    groups: text().array().notNull(),
    /** Until an invitation is accepted, no session opens this workspace. */
    joined: boolean().notNull(),
    /** The identity provider's groups set their roles, at each sign-in. */
    fromSso: boolean().notNull().default(false),
    disabledAt: instant(),
    /** When they were last restored. No session from before then opens this workspace. */
    restoredAt: instant(),
    /** Who last set or ended their access, to tell whoever holds an older form. */
    changedBy: label(),
    changedAt: instant(),
  },
  (t) => [primaryKey({ columns: [t.workspaceId, t.userId] }), index("members_of_user").on(t.userId)],
);

/** Agents' keys and, where there is a user, personal tokens. Only the secret's SHA-256 is kept. */
export const credentials = pgTable(
  "credentials",
  {
    id: label().primaryKey(),
    workspaceId: workspaceRef(),
    hash: label().notNull().unique(),
    /** The secret's last characters, to tell it from the others. */
    hint: text().notNull(),
    name: text(),
    userId: userRef(),
    abilities: text().array().$type<Ability[]>().notNull(),
    scopes: text().array().notNull(),
    /** The only agent that this key can speak as. */
    agentId: text(),
    createdAt: instant().notNull().defaultNow(),
    revokedAt: instant(),
  },
  (t) => [index("credentials_of_workspace").on(t.workspaceId)],
);

/** An authenticator app that its owner has confirmed. */
export const secondFactors = pgTable("second_factors", {
  userId: userRef().primaryKey(),
  /** The app's secret, encrypted. */
  sealed: bytes().notNull(),
  /** The 30-second step of the last code that was used. No code works twice. */
  lastStep: whole().notNull(),
  /** Of the recovery codes that are still unused. */
  recoveryHashes: text().array().notNull(),
  since: instant().notNull().defaultNow(),
});

/** What a session's holder showed: a password alone, a code as well, or the word of the company's provider. */
export type Proof = "password" | "second_factor" | "company";

/** The encrypted cookie names one of these, so that deleting the row signs the browser out on every node. */
export const sessions = pgTable(
  "sessions",
  {
    id: label().primaryKey(),
    userId: userRef().notNull(),
    proof: text().$type<Proof>().notNull().default("password"),
    startedAt: instant().notNull().defaultNow(),
    expiresAt: instant().notNull(),
  },
  (t) => [index("sessions_of_user").on(t.userId)],
);

/** One-time links. One with no user makes the install's first. */
export const signInLinks = pgTable("sign_in_links", {
  hash: label().primaryKey(),
  workspaceId: workspaceRef(),
  userId: userRef(),
  /** Made at the command line, not by a workspace's admin. */
  byOperator: boolean().notNull(),
  /** It stops working when whoever made it is no longer an admin. */
  madeBy: label(),
  expiresAt: instant().notNull(),
});

/** Failed sign-ins, counted in the database so that all nodes share one limit. */
export const signInTries = pgTable(
  "sign_in_tries",
  { bucket: label().primaryKey(), tries: integer().notNull(), resetsAt: instant().notNull() },
  (t) => [index("sign_in_tries_by_reset").on(t.resetsAt)],
);
