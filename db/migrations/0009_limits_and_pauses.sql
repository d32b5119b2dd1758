CREATE TABLE "limit_marks" (
	"workspace_id" integer NOT NULL,
	"key" text COLLATE "C" NOT NULL,
	"scope_key" text COLLATE "C" NOT NULL,
	"from_at" bigint NOT NULL,
	"from_seq" bigint NOT NULL,
	"total" jsonb NOT NULL,
	CONSTRAINT "limit_marks_key_workspace_id_pk" PRIMARY KEY("key","workspace_id")
);
--> statement-breakpoint
ALTER TABLE "findings" ADD COLUMN "exceeded" jsonb;--> statement-breakpoint
ALTER TABLE "actions" ADD COLUMN "counted_at" bigint;--> statement-breakpoint
CREATE INDEX "actions_counted" ON "actions" USING btree ("workspace_id","counted_at","first_seq") WHERE counted_at is not null;--> statement-breakpoint
CREATE INDEX "actions_counted_by_target" ON "actions" USING btree ("target_key","counted_at","first_seq") WHERE counted_at is not null and target_key is not null;--> statement-breakpoint
CREATE INDEX "actions_counted_by_customer" ON "actions" USING btree ("customer_key","counted_at","first_seq") WHERE counted_at is not null and customer_key is not null;--> statement-breakpoint
CREATE INDEX "actions_counted_by_conversation" ON "actions" USING btree ("conversation_key","counted_at","first_seq") WHERE counted_at is not null and conversation_key is not null;--> statement-breakpoint
CREATE INDEX "actions_counted_by_tenant" ON "actions" USING btree ("tenant_key","counted_at","first_seq") WHERE counted_at is not null and tenant_key is not null;--> statement-breakpoint
-- Whether an action counts takes the fold, so the program works it out when it next opens the install.
INSERT INTO settings (workspace_id, name, value) SELECT id, 'unfiled', 'true' FROM workspaces ON CONFLICT DO NOTHING;--> statement-breakpoint
-- Each paused tool becomes a pause, with the event that paused it.
INSERT INTO settings (workspace_id, name, value)
SELECT paused.workspace_id, 'pauses', jsonb_build_object('restarts', '[]'::jsonb, 'inForce', jsonb_agg(jsonb_build_object(
	'id', 'pause_' || left(md5(paused.name), 24),
	'then', 'deny',
	'match', jsonb_build_object('tool', substr(paused.name, 8)),
	'seq', coalesce(cause.seq, -1),
	'at', coalesce(cause.envelope ->> 'recorded_at', to_char(now() AT TIME ZONE 'UTC', 'YYYY-MM-DD"T"HH24:MI:SS.MS"Z"')),
	'by', coalesce(cause.envelope ->> 'by', 'command')
) ORDER BY cause.seq))
FROM settings paused LEFT JOIN LATERAL (
	SELECT seq, envelope FROM (
		SELECT seq, envelope::json FROM events
		WHERE workspace_id = paused.workspace_id AND source = 'person' AND event_type = 'tool.paused' OFFSET 0
	) pausings
	WHERE concat_ws('.', envelope ->> 'tool', envelope ->> 'operation') = substr(paused.name, 8)
	ORDER BY seq DESC LIMIT 1
) cause ON true
WHERE paused.name LIKE 'paused:%' AND paused.value = 'true'
GROUP BY paused.workspace_id;--> statement-breakpoint
DELETE FROM settings WHERE name LIKE 'paused:%';
