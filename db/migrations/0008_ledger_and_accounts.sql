CREATE TABLE "ledger_cursors" (
	"workspace_id" integer PRIMARY KEY NOT NULL,
	"size" bigint NOT NULL,
	"basis" text NOT NULL
);
--> statement-breakpoint
CREATE TABLE "ledger_entries" (
	"workspace_id" integer NOT NULL,
	"action_key" text COLLATE "C" NOT NULL,
	"place" integer NOT NULL,
	"type" text COLLATE "C" NOT NULL,
	"kind" text COLLATE "C" NOT NULL,
	"account" text COLLATE "C" NOT NULL,
	"minor" bigint NOT NULL,
	"currency" text COLLATE "C" NOT NULL,
	"reference" text,
	"at" timestamp (3) with time zone NOT NULL,
	"counts_at" timestamp (3) with time zone NOT NULL,
	"adjusts" boolean NOT NULL,
	CONSTRAINT "ledger_entries_action_key_place_workspace_id_pk" PRIMARY KEY("action_key","place","workspace_id")
);
--> statement-breakpoint
ALTER TABLE "statement_pairs" DROP CONSTRAINT "statement_pairs_workspace_id_row_id_pk";--> statement-breakpoint
ALTER TABLE "statement_pairs" ADD CONSTRAINT "statement_pairs_workspace_id_row_id_action_key_pk" PRIMARY KEY("workspace_id","row_id","action_key");--> statement-breakpoint
ALTER TABLE "statement_lines" ADD COLUMN "action_key" text COLLATE "C";--> statement-breakpoint
ALTER TABLE "statement_pairs" ADD COLUMN "account" text COLLATE "C" DEFAULT 'default' NOT NULL;--> statement-breakpoint
ALTER TABLE "statement_pairs" ADD COLUMN "tied_by" text COLLATE "C" DEFAULT 'pair' NOT NULL;--> statement-breakpoint
ALTER TABLE "statement_runs" ADD COLUMN "account" text COLLATE "C" DEFAULT 'default' NOT NULL;--> statement-breakpoint
ALTER TABLE "statement_runs" ADD COLUMN "explained" jsonb DEFAULT '{}'::jsonb NOT NULL;--> statement-breakpoint
ALTER TABLE "statement_runs" ADD COLUMN "taken_back_seq" bigint;--> statement-breakpoint
ALTER TABLE "ledger_cursors" ADD CONSTRAINT "ledger_cursors_workspace_id_workspaces_id_fk" FOREIGN KEY ("workspace_id") REFERENCES "public"."workspaces"("id") ON DELETE no action ON UPDATE no action;--> statement-breakpoint
UPDATE "statement_lines" l SET "action_key" = l."body"::json -> 'log' ->> 'actionKey'
FROM "statement_runs" r
WHERE r."workspace_id" = l."workspace_id" AND r."id" = l."run_id" AND NOT r."draft" AND l."body"::json ->> 'by' IS NOT NULL;--> statement-breakpoint
CREATE INDEX "ledger_by_time" ON "ledger_entries" USING btree ("workspace_id","counts_at");--> statement-breakpoint
CREATE INDEX "ledger_of_cases" ON "ledger_entries" USING btree ("workspace_id","counts_at") WHERE type <> 'paid';--> statement-breakpoint
CREATE INDEX "statement_lines_of_action" ON "statement_lines" USING btree ("action_key") WHERE action_key is not null;--> statement-breakpoint
ALTER TABLE "statement_pairs" DROP COLUMN "reference";