CREATE TABLE "slack_apps" (
	"workspace_id" integer PRIMARY KEY NOT NULL,
	"app_id" text COLLATE "C",
	"bot_id" text COLLATE "C" NOT NULL,
	"team_id" text COLLATE "C" NOT NULL,
	"team_name" text NOT NULL,
	"sealed" "bytea" NOT NULL,
	"cap" jsonb NOT NULL,
	"changed_by" text COLLATE "C" NOT NULL,
	"changed_at" timestamp (3) with time zone NOT NULL,
	CONSTRAINT "slack_apps_appId_unique" UNIQUE("app_id"),
	CONSTRAINT "slack_apps_botId_unique" UNIQUE("bot_id")
);
--> statement-breakpoint
CREATE TABLE "slack_links" (
	"workspace_id" integer NOT NULL,
	"user_id" text COLLATE "C" NOT NULL,
	"code_hash" text COLLATE "C",
	"slack_user_id" text COLLATE "C",
	"slack_name" text,
	"since" timestamp (3) with time zone DEFAULT now() NOT NULL,
	CONSTRAINT "slack_links_workspace_id_user_id_pk" PRIMARY KEY("workspace_id","user_id"),
	CONSTRAINT "slack_links_workspaceId_slackUserId_unique" UNIQUE("workspace_id","slack_user_id")
);
--> statement-breakpoint
ALTER TABLE "deliveries" ADD COLUMN "posted" jsonb;--> statement-breakpoint
ALTER TABLE "deliveries" ADD COLUMN "unanswered" integer DEFAULT 0 NOT NULL;--> statement-breakpoint
ALTER TABLE "deliveries" ADD COLUMN "shown_seq" bigint;--> statement-breakpoint
ALTER TABLE "deliveries" ADD COLUMN "amends" text COLLATE "C";--> statement-breakpoint
ALTER TABLE "destinations" ADD COLUMN "paused_until" timestamp (3) with time zone;--> statement-breakpoint
ALTER TABLE "slack_apps" ADD CONSTRAINT "slack_apps_workspace_id_workspaces_id_fk" FOREIGN KEY ("workspace_id") REFERENCES "public"."workspaces"("id") ON DELETE no action ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "slack_links" ADD CONSTRAINT "slack_links_workspace_id_workspaces_id_fk" FOREIGN KEY ("workspace_id") REFERENCES "public"."workspaces"("id") ON DELETE no action ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "slack_links" ADD CONSTRAINT "slack_links_user_id_users_id_fk" FOREIGN KEY ("user_id") REFERENCES "public"."users"("id") ON DELETE no action ON UPDATE no action;--> statement-breakpoint
CREATE INDEX "deliveries_kept_current" ON "deliveries" USING btree ("destination_id") WHERE shown_seq is not null;