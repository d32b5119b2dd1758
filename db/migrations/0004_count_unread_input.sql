CREATE TABLE "unread_input" (
	"workspace_id" integer NOT NULL,
	"id" text COLLATE "C" NOT NULL,
	"way" text COLLATE "C" NOT NULL,
	"message" text NOT NULL,
	"example" text,
	"count" bigint NOT NULL,
	"last_at" timestamp (3) with time zone NOT NULL,
	CONSTRAINT "unread_input_workspace_id_id_pk" PRIMARY KEY("workspace_id","id")
);
--> statement-breakpoint
ALTER TABLE "unread_input" ADD CONSTRAINT "unread_input_workspace_id_workspaces_id_fk" FOREIGN KEY ("workspace_id") REFERENCES "public"."workspaces"("id") ON DELETE no action ON UPDATE no action;