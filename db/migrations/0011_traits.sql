ALTER TABLE "action_counts" DROP CONSTRAINT "action_counts_group";--> statement-breakpoint
DROP INDEX "actions_retried";--> statement-breakpoint
ALTER TABLE "findings" ADD COLUMN "regression" jsonb;--> statement-breakpoint
ALTER TABLE "action_counts" ADD COLUMN "traits" integer DEFAULT 0 NOT NULL;--> statement-breakpoint
ALTER TABLE "action_counts" ADD COLUMN "currency" text COLLATE "C" DEFAULT '' NOT NULL;--> statement-breakpoint
ALTER TABLE "action_counts" ADD COLUMN "asked_minor" numeric DEFAULT 0 NOT NULL;--> statement-breakpoint
ALTER TABLE "action_counts" ADD COLUMN "paid_minor" numeric DEFAULT 0 NOT NULL;--> statement-breakpoint
ALTER TABLE "actions" ADD COLUMN "traits" integer DEFAULT 0 NOT NULL;--> statement-breakpoint
CREATE INDEX "actions_by_traits" ON "actions" USING btree ("workspace_id","traits","at") WHERE traits <> 0;--> statement-breakpoint
ALTER TABLE "action_counts" ADD CONSTRAINT "action_counts_group" UNIQUE("workspace_id","day","tool","operation","kind","agent_id","agent_version","state","gated","traits","currency");--> statement-breakpoint
-- A read has no traits but these two. The program works out those of the other actions when it next opens the install.
UPDATE actions SET traits = (attempts > 1)::integer + 2 * (unknown_attempts > 0)::integer
WHERE attempts > 1 OR unknown_attempts > 0;--> statement-breakpoint
INSERT INTO settings (workspace_id, name, value) SELECT id, 'unfiled', 'true' FROM workspaces ON CONFLICT DO NOTHING;--> statement-breakpoint
DELETE FROM action_counts;--> statement-breakpoint
INSERT INTO action_counts (workspace_id, day, tool, operation, kind, agent_id, agent_version, state, gated, traits, currency,
	actions, attempts, unknown_attempts, retries, with_idempotency_key, with_reference, with_customer, asked_minor, paid_minor)
SELECT workspace_id, (at AT TIME ZONE 'UTC')::date, coalesce(tool, ''), coalesce(operation, ''), coalesce(kind, ''),
	coalesce(agent_id, ''), coalesce(agent_version, ''), state, gated, traits, coalesce(paid_currency, currency, ''),
	count(*), sum(attempts), sum(unknown_attempts), sum(greatest(attempts - 1, 0)),
	count(*) FILTER (WHERE has_idempotency_key), count(refs), count(customer_key),
	coalesce(sum(amount_minor) FILTER (WHERE currency = coalesce(paid_currency, currency)), 0), coalesce(sum(paid_minor), 0)
FROM actions GROUP BY 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11;
