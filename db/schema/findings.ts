import { sql } from "drizzle-orm";
import { boolean, index, pgTable, primaryKey, text } from "drizzle-orm/pg-core";
import type { FindingKind } from "@/sdk/src/contract";
import { instant, key, whole, workspaceId } from "./columns";

/** A read table. The first columns follow from the facts; the rest from people's `finding.*` events. */
export const findings = pgTable(
  "findings",
  {
    workspaceId: workspaceId(),
    key: key().notNull(),
    kind: key().$type<FindingKind>().notNull(),
    actionKey: key().notNull(),
    /** The earlier action of a finding that spans two. */
    relatedKey: key(),
    /** The time of its action. */
    at: instant().notNull(),
    /** False once later facts have explained it. */
    holds: boolean().notNull(),
    amountMinor: whole(),
    currency: key(),

    ownerId: text(),
    withFinance: boolean().notNull().default(false),
    outcome: text(),
    outcomeMinor: whole(),
    resolvedAt: instant(),
    /** Its amount when it was resolved. If the excess grows past that, it is open again. */
    resolvedMinor: whole(),
    status: key()
      .$type<"open" | "resolved" | "cleared">()
      .notNull()
      .generatedAlwaysAs(
        sql`case when resolved_at is not null and (not holds or coalesce(amount_minor, 0) <= coalesce(resolved_minor, 0)) then 'resolved' when holds then 'open' else 'cleared' end`,
      ),
  },
  (t) => [
    primaryKey({ columns: [t.workspaceId, t.key] }),
    index("findings_of_action").on(t.workspaceId, t.actionKey),
    index("findings_by_status").on(t.workspaceId, t.status, t.at),
    index("findings_by_kind").on(t.workspaceId, t.kind, t.at),
  ],
);
