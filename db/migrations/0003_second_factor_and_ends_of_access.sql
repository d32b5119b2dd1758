CREATE TABLE "second_factors" (
	"user_id" text COLLATE "C" PRIMARY KEY NOT NULL,
	"sealed" "bytea" NOT NULL,
	"last_step" bigint NOT NULL,
	"recovery_hashes" text[] NOT NULL,
	"since" timestamp (3) with time zone DEFAULT now() NOT NULL
);
--> statement-breakpoint
ALTER TABLE "members" ADD COLUMN "restored_at" timestamp (3) with time zone;--> statement-breakpoint
ALTER TABLE "members" ADD COLUMN "changed_by" text COLLATE "C";--> statement-breakpoint
ALTER TABLE "members" ADD COLUMN "changed_at" timestamp (3) with time zone;--> statement-breakpoint
ALTER TABLE "sessions" ADD COLUMN "proof" text DEFAULT 'password' NOT NULL;--> statement-breakpoint
ALTER TABLE "sessions" ADD COLUMN "started_at" timestamp (3) with time zone DEFAULT now() NOT NULL;--> statement-breakpoint
ALTER TABLE "sign_in_links" ADD COLUMN "made_by" text COLLATE "C";--> statement-breakpoint
ALTER TABLE "destinations" ADD COLUMN "changed_by" text COLLATE "C";--> statement-breakpoint
ALTER TABLE "destinations" ADD COLUMN "changed_at" timestamp (3) with time zone;--> statement-breakpoint
ALTER TABLE "second_factors" ADD CONSTRAINT "second_factors_user_id_users_id_fk" FOREIGN KEY ("user_id") REFERENCES "public"."users"("id") ON DELETE no action ON UPDATE no action;--> statement-breakpoint
-- Someone who was disabled in their last real workspace kept their sample. They lose it now, with its tokens and links.
WITH closed AS (
  UPDATE members m SET disabled_at = now()
  FROM workspaces w
  WHERE w.id = m.workspace_id AND w.sample AND m.disabled_at IS NULL AND (
    SELECT bool_and(theirs.disabled_at IS NOT NULL)
    FROM members theirs JOIN workspaces own ON own.id = theirs.workspace_id
    WHERE theirs.user_id = m.user_id AND theirs.joined AND NOT own.sample)
  RETURNING m.workspace_id, m.user_id
), revoked AS (
  UPDATE credentials SET revoked_at = now()
  WHERE revoked_at IS NULL AND (workspace_id, user_id) IN (SELECT * FROM closed)
)
DELETE FROM sign_in_links WHERE (workspace_id, user_id) IN (SELECT * FROM closed);
