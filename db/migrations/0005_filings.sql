CREATE TABLE "filings" (
	"workspace_id" integer NOT NULL,
	"ends" bigint NOT NULL,
	"under" text COLLATE "C" NOT NULL,
	"heading" text COLLATE "C" NOT NULL,
	"section" text COLLATE "C" NOT NULL,
	"place" text COLLATE "C" NOT NULL,
	"action_key" text COLLATE "C" NOT NULL,
	"conversation_key" text COLLATE "C",
	CONSTRAINT "filings_pk" PRIMARY KEY("under","workspace_id","heading","section","place")
);
--> statement-breakpoint
CREATE TABLE "revisits" (
	"workspace_id" integer NOT NULL,
	"id" bigint GENERATED ALWAYS AS IDENTITY (sequence name "revisits_id_seq" INCREMENT BY 1 MINVALUE 1 MAXVALUE 9223372036854775807 START WITH 1 CACHE 1),
	"subjects" jsonb NOT NULL,
	CONSTRAINT "revisits_workspace_id_id_pk" PRIMARY KEY("workspace_id","id")
);
--> statement-breakpoint
DROP INDEX "actions_twins";--> statement-breakpoint
ALTER TABLE "revisits" ADD CONSTRAINT "revisits_workspace_id_workspaces_id_fk" FOREIGN KEY ("workspace_id") REFERENCES "public"."workspaces"("id") ON DELETE no action ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "actions" DROP COLUMN "call_key";--> statement-breakpoint
ALTER TABLE "actions" DROP COLUMN "twin_key";--> statement-breakpoint
-- Filing an action takes the fold, so the program does it when it next opens the install.
INSERT INTO settings (workspace_id, name, value) SELECT id, 'unfiled', 'true' FROM workspaces;
