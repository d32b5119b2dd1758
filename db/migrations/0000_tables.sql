CREATE TABLE "credentials" (
	"id" text COLLATE "C" PRIMARY KEY NOT NULL,
	"workspace_id" integer NOT NULL,
	"hash" text COLLATE "C" NOT NULL,
	"hint" text NOT NULL,
	"name" text,
	"user_id" text COLLATE "C",
	"abilities" text[] NOT NULL,
	"scopes" text[] NOT NULL,
	"created_at" timestamp (3) with time zone DEFAULT now() NOT NULL,
	"revoked_at" timestamp (3) with time zone,
	CONSTRAINT "credentials_hash_unique" UNIQUE("hash")
);
--> statement-breakpoint
CREATE TABLE "members" (
	"workspace_id" integer NOT NULL,
	"user_id" text COLLATE "C" NOT NULL,
	"roles" text[] NOT NULL,
	"grants" text[] NOT NULL,
	"groups" text[] NOT NULL,
	"joined" boolean NOT NULL,
	"from_sso" boolean DEFAULT false NOT NULL,
	"disabled_at" timestamp (3) with time zone,
	CONSTRAINT "members_workspace_id_user_id_pk" PRIMARY KEY("workspace_id","user_id")
);
--> statement-breakpoint
CREATE TABLE "sessions" (
	"id" text COLLATE "C" PRIMARY KEY NOT NULL,
	"user_id" text COLLATE "C" NOT NULL,
	"expires_at" timestamp (3) with time zone NOT NULL
);
--> statement-breakpoint
CREATE TABLE "sign_in_links" (
	"hash" text COLLATE "C" PRIMARY KEY NOT NULL,
	"workspace_id" integer NOT NULL,
	"user_id" text COLLATE "C",
	"by_operator" boolean NOT NULL,
	"expires_at" timestamp (3) with time zone NOT NULL
);
--> statement-breakpoint
CREATE TABLE "sign_in_tries" (
	"bucket" text COLLATE "C" PRIMARY KEY NOT NULL,
	"tries" integer NOT NULL,
	"resets_at" timestamp (3) with time zone NOT NULL
);
--> statement-breakpoint
CREATE TABLE "users" (
	"id" text COLLATE "C" PRIMARY KEY NOT NULL,
	"email" text NOT NULL,
	"name" text,
	"password_hash" text,
	"password_from" integer,
	"sso_subject" text,
	"created_at" timestamp (3) with time zone DEFAULT now() NOT NULL,
	CONSTRAINT "users_email_unique" UNIQUE("email"),
	CONSTRAINT "users_ssoSubject_unique" UNIQUE("sso_subject")
);
--> statement-breakpoint
CREATE TABLE "provider_notices" (
	"workspace_id" integer NOT NULL,
	"reference" text COLLATE "C" NOT NULL,
	"reversal" boolean NOT NULL,
	"row" jsonb NOT NULL,
	"received_at" timestamp (3) with time zone DEFAULT now() NOT NULL,
	"look_at" timestamp (3) with time zone DEFAULT now() NOT NULL,
	CONSTRAINT "provider_notices_workspace_id_reference_reversal_pk" PRIMARY KEY("workspace_id","reference","reversal")
);
--> statement-breakpoint
CREATE TABLE "statement_lines" (
	"workspace_id" integer NOT NULL,
	"run_id" text COLLATE "C" NOT NULL,
	"outcome" text COLLATE "C" NOT NULL,
	"place" integer NOT NULL,
	"suggested" boolean NOT NULL,
	"body" text NOT NULL,
	CONSTRAINT "statement_lines_workspace_id_run_id_outcome_place_pk" PRIMARY KEY("workspace_id","run_id","outcome","place")
);
--> statement-breakpoint
CREATE TABLE "statement_mappings" (
	"workspace_id" integer NOT NULL,
	"signature" text COLLATE "C" NOT NULL,
	"mapping" jsonb NOT NULL,
	CONSTRAINT "statement_mappings_workspace_id_signature_pk" PRIMARY KEY("workspace_id","signature")
);
--> statement-breakpoint
CREATE TABLE "statement_pairs" (
	"workspace_id" integer NOT NULL,
	"row_id" text COLLATE "C" NOT NULL,
	"action_key" text COLLATE "C" NOT NULL,
	"reference" text,
	CONSTRAINT "statement_pairs_workspace_id_row_id_pk" PRIMARY KEY("workspace_id","row_id")
);
--> statement-breakpoint
CREATE TABLE "statement_runs" (
	"workspace_id" integer NOT NULL,
	"id" text COLLATE "C" NOT NULL,
	"draft" boolean NOT NULL,
	"from_day" date NOT NULL,
	"to_day" date NOT NULL,
	"time_zone" text NOT NULL,
	"file" jsonb NOT NULL,
	"summary" jsonb NOT NULL,
	"events" integer NOT NULL,
	"run_by" text NOT NULL,
	"run_at" timestamp (3) with time zone NOT NULL,
	CONSTRAINT "statement_runs_workspace_id_id_pk" PRIMARY KEY("workspace_id","id")
);
--> statement-breakpoint
CREATE TABLE "findings" (
	"workspace_id" integer NOT NULL,
	"key" text COLLATE "C" NOT NULL,
	"kind" text COLLATE "C" NOT NULL,
	"action_key" text COLLATE "C" NOT NULL,
	"related_key" text COLLATE "C",
	"at" timestamp (3) with time zone NOT NULL,
	"holds" boolean NOT NULL,
	"amount_minor" bigint,
	"currency" text COLLATE "C",
	"spike" jsonb,
	"work_seqs" bigint[],
	"owner_id" text,
	"with_finance" boolean DEFAULT false NOT NULL,
	"outcome" text,
	"outcome_minor" bigint,
	"resolved_at" timestamp (3) with time zone,
	"resolved_minor" bigint,
	"status" text COLLATE "C" GENERATED ALWAYS AS (case when resolved_at is not null and (not holds or coalesce(amount_minor, 0) <= coalesce(resolved_minor, 0)) then 'resolved' when holds then 'open' else 'cleared' end) STORED NOT NULL,
	CONSTRAINT "findings_workspace_id_key_pk" PRIMARY KEY("workspace_id","key")
);
--> statement-breakpoint
CREATE TABLE "tool_hours" (
	"workspace_id" integer NOT NULL,
	"tool" text COLLATE "C" NOT NULL,
	"operation" text COLLATE "C" NOT NULL,
	"hour" timestamp (3) with time zone NOT NULL,
	"currency" text COLLATE "C" NOT NULL,
	"count" bigint NOT NULL,
	"minor" numeric NOT NULL,
	"flagged" boolean DEFAULT false NOT NULL,
	CONSTRAINT "tool_hours_workspace_id_tool_operation_hour_currency_pk" PRIMARY KEY("workspace_id","tool","operation","hour","currency")
);
--> statement-breakpoint
CREATE TABLE "trace_reviews" (
	"workspace_id" integer NOT NULL,
	"subject_key" text COLLATE "C" NOT NULL,
	"action_key" text COLLATE "C" NOT NULL,
	"seq" bigint NOT NULL,
	"verdict" text COLLATE "C" NOT NULL,
	"reviewer_id" text NOT NULL,
	"at" timestamp (3) with time zone NOT NULL,
	CONSTRAINT "trace_reviews_workspace_id_subject_key_pk" PRIMARY KEY("workspace_id","subject_key")
);
--> statement-breakpoint
CREATE TABLE "install" (
	"single" boolean PRIMARY KEY DEFAULT true NOT NULL,
	"keyring_fingerprint" text NOT NULL
);
--> statement-breakpoint
CREATE TABLE "job_lease" (
	"single" boolean PRIMARY KEY DEFAULT true NOT NULL,
	"node" text NOT NULL,
	"expires_at" timestamp (3) with time zone NOT NULL
);
--> statement-breakpoint
CREATE TABLE "details" (
	"workspace_id" integer NOT NULL,
	"seq" bigint NOT NULL,
	"body" text NOT NULL,
	CONSTRAINT "details_workspace_id_seq_pk" PRIMARY KEY("workspace_id","seq")
);
--> statement-breakpoint
CREATE TABLE "erased_keys" (
	"workspace_id" integer NOT NULL,
	"key" text COLLATE "C" NOT NULL,
	CONSTRAINT "erased_keys_key_workspace_id_pk" PRIMARY KEY("key","workspace_id")
);
--> statement-breakpoint
CREATE TABLE "events" (
	"workspace_id" integer NOT NULL,
	"seq" bigint NOT NULL,
	"event_type" text COLLATE "C" NOT NULL,
	"source" text COLLATE "C" NOT NULL,
	"dedupe_key" text COLLATE "C",
	"action_key" text COLLATE "C",
	"trace_key" text COLLATE "C",
	"conversation_key" text COLLATE "C",
	"leaf_prefix" integer NOT NULL,
	"envelope" text NOT NULL,
	CONSTRAINT "events_workspace_id_seq_pk" PRIMARY KEY("workspace_id","seq")
);
--> statement-breakpoint
CREATE TABLE "evidence" (
	"workspace_id" integer NOT NULL,
	"seq" bigint NOT NULL,
	"sealed" bytea NOT NULL,
	CONSTRAINT "evidence_workspace_id_seq_pk" PRIMARY KEY("workspace_id","seq")
);
--> statement-breakpoint
CREATE TABLE "log_heads" (
	"workspace_id" integer PRIMARY KEY NOT NULL,
	"size" bigint DEFAULT 0 NOT NULL,
	"frontier" bytea NOT NULL,
	"last_recorded_at" timestamp (3) with time zone,
	"settings_version" integer DEFAULT 0 NOT NULL
);
--> statement-breakpoint
CREATE TABLE "tree_nodes" (
	"workspace_id" integer NOT NULL,
	"level" smallint NOT NULL,
	"index" bigint NOT NULL,
	"hash" bytea NOT NULL,
	CONSTRAINT "tree_nodes_workspace_id_level_index_pk" PRIMARY KEY("workspace_id","level","index")
);
--> statement-breakpoint
CREATE TABLE "announced_findings" (
	"destination_id" text COLLATE "C" NOT NULL,
	"finding_key" text COLLATE "C" NOT NULL,
	CONSTRAINT "announced_findings_destination_id_finding_key_pk" PRIMARY KEY("destination_id","finding_key")
);
--> statement-breakpoint
CREATE TABLE "deliveries" (
	"id" text COLLATE "C" PRIMARY KEY NOT NULL,
	"workspace_id" integer NOT NULL,
	"destination_id" text COLLATE "C" NOT NULL,
	"type" text NOT NULL,
	"seq" bigint NOT NULL,
	"count" integer NOT NULL,
	"action_keys" text[] NOT NULL,
	"finding_keys" text[] NOT NULL,
	"recipient" text,
	"status" text COLLATE "C" DEFAULT 'pending' NOT NULL,
	"tries" integer DEFAULT 0 NOT NULL,
	"due_at" timestamp (3) with time zone DEFAULT now() NOT NULL,
	"left_at" timestamp (3) with time zone,
	"problem" text,
	"created_at" timestamp (3) with time zone DEFAULT now() NOT NULL
);
--> statement-breakpoint
CREATE TABLE "destinations" (
	"id" text COLLATE "C" PRIMARY KEY NOT NULL,
	"workspace_id" integer NOT NULL,
	"channel" text NOT NULL,
	"name" text NOT NULL,
	"region" text NOT NULL,
	"topics" text[] NOT NULL,
	"fields" text[] NOT NULL,
	"approver_group" text,
	"recipients" text[] NOT NULL,
	"host" text,
	"sealed" bytea,
	"cursor" bigint NOT NULL,
	"findings_cursor" bigint NOT NULL,
	"findings_checked_at" timestamp (3) with time zone,
	"streamed_from" bigint,
	"streamed_to" bigint,
	"stopped_at" timestamp (3) with time zone,
	"removed_at" timestamp (3) with time zone,
	"created_at" timestamp (3) with time zone DEFAULT now() NOT NULL
);
--> statement-breakpoint
CREATE TABLE "escalations" (
	"workspace_id" integer NOT NULL,
	"seq" bigint NOT NULL,
	"action_key" text COLLATE "C" NOT NULL,
	"due_at" timestamp (3) with time zone NOT NULL,
	CONSTRAINT "escalations_workspace_id_seq_pk" PRIMARY KEY("workspace_id","seq")
);
--> statement-breakpoint
CREATE TABLE "checkpoints" (
	"workspace_id" integer PRIMARY KEY NOT NULL,
	"size" bigint NOT NULL,
	"note" text NOT NULL
);
--> statement-breakpoint
CREATE TABLE "action_counts" (
	"workspace_id" integer NOT NULL,
	"day" date NOT NULL,
	"tool" text COLLATE "C" NOT NULL,
	"operation" text COLLATE "C" NOT NULL,
	"kind" text COLLATE "C" NOT NULL,
	"agent_id" text COLLATE "C" NOT NULL,
	"agent_version" text COLLATE "C" NOT NULL,
	"state" text COLLATE "C" NOT NULL,
	"gated" boolean NOT NULL,
	"actions" bigint NOT NULL,
	"attempts" bigint NOT NULL,
	"unknown_attempts" bigint NOT NULL,
	"retries" bigint NOT NULL,
	"with_idempotency_key" bigint NOT NULL,
	"with_reference" bigint NOT NULL,
	"with_customer" bigint NOT NULL,
	CONSTRAINT "action_counts_group" UNIQUE("workspace_id","day","tool","operation","kind","agent_id","agent_version","state","gated")
);
--> statement-breakpoint
CREATE TABLE "actions" (
	"workspace_id" integer NOT NULL,
	"key" text COLLATE "C" NOT NULL,
	"first_seq" bigint NOT NULL,
	"last_seq" bigint NOT NULL,
	"at" timestamp (3) with time zone NOT NULL,
	"timed" boolean NOT NULL,
	"gated" boolean NOT NULL,
	"state" text COLLATE "C" NOT NULL,
	"denied" boolean NOT NULL,
	"trace_key" text COLLATE "C",
	"conversation_key" text COLLATE "C",
	"tenant_key" text COLLATE "C",
	"customer_key" text COLLATE "C",
	"target_key" text COLLATE "C",
	"call_key" text COLLATE "C",
	"twin_key" text COLLATE "C",
	"compensates_key" text COLLATE "C",
	"tool" text COLLATE "C",
	"operation" text COLLATE "C",
	"kind" text COLLATE "C",
	"review_mode" text COLLATE "C",
	"agent_id" text COLLATE "C",
	"agent_version" text COLLATE "C",
	"amount_minor" bigint,
	"currency" text COLLATE "C",
	"attempts" integer NOT NULL,
	"unknown_attempts" integer NOT NULL,
	"refusals" integer NOT NULL,
	"has_idempotency_key" boolean NOT NULL,
	"refs" text[],
	"standing_effects" integer NOT NULL,
	"paid_minor" bigint,
	"paid_currency" text COLLATE "C",
	"effect_at" timestamp (3) with time zone,
	"due_at" timestamp (3) with time zone,
	"finding_kinds" text[],
	"action_id" text,
	"customer_id" text,
	"tenant_id" text,
	"target" text,
	"consequence" text,
	CONSTRAINT "actions_key_workspace_id_pk" PRIMARY KEY("key","workspace_id")
);
--> statement-breakpoint
CREATE TABLE "conversations" (
	"workspace_id" integer NOT NULL,
	"key" text COLLATE "C" NOT NULL,
	"first_seq" bigint NOT NULL,
	"at" timestamp (3) with time zone NOT NULL,
	"timed" boolean NOT NULL,
	"customer_key" text COLLATE "C",
	"agent_id" text COLLATE "C",
	"conversation_id" text,
	"customer_id" text,
	CONSTRAINT "conversations_key_workspace_id_pk" PRIMARY KEY("key","workspace_id")
);
--> statement-breakpoint
CREATE TABLE "traces" (
	"workspace_id" integer NOT NULL,
	"key" text COLLATE "C" NOT NULL,
	"first_seq" bigint NOT NULL,
	"at" timestamp (3) with time zone NOT NULL,
	"timed" boolean NOT NULL,
	"conversation_key" text COLLATE "C",
	"agent_id" text COLLATE "C",
	"agent_version" text COLLATE "C",
	"model" text COLLATE "C",
	"agent_at" timestamp (3) with time zone,
	"trace_id" text,
	CONSTRAINT "traces_key_workspace_id_pk" PRIMARY KEY("key","workspace_id")
);
--> statement-breakpoint
CREATE TABLE "search_cursors" (
	"workspace_id" integer PRIMARY KEY NOT NULL,
	"indexed" bigint DEFAULT 0 NOT NULL
);
--> statement-breakpoint
CREATE TABLE "search_entries" (
	"workspace_id" integer NOT NULL,
	"seq" bigint NOT NULL,
	"terms" bigint[] NOT NULL,
	CONSTRAINT "search_entries_workspace_id_seq_pk" PRIMARY KEY("workspace_id","seq")
);
--> statement-breakpoint
CREATE TABLE "catalogues" (
	"workspace_id" integer NOT NULL,
	"version" integer NOT NULL,
	"body" text NOT NULL,
	"applied_by" text NOT NULL,
	"applied_at" timestamp (3) with time zone NOT NULL,
	CONSTRAINT "catalogues_workspace_id_version_pk" PRIMARY KEY("workspace_id","version")
);
--> statement-breakpoint
CREATE TABLE "settings" (
	"workspace_id" integer NOT NULL,
	"name" text NOT NULL,
	"value" jsonb NOT NULL,
	CONSTRAINT "settings_workspace_id_name_pk" PRIMARY KEY("workspace_id","name")
);
--> statement-breakpoint
CREATE TABLE "workspaces" (
	"id" integer PRIMARY KEY GENERATED ALWAYS AS IDENTITY (sequence name "workspaces_id_seq" INCREMENT BY 1 MINVALUE 1 MAXVALUE 2147483647 START WITH 1 CACHE 1),
	"name" text NOT NULL,
	"log_id" text NOT NULL,
	"sample" boolean DEFAULT false NOT NULL,
	"created_at" timestamp with time zone DEFAULT now() NOT NULL,
	CONSTRAINT "workspaces_name_unique" UNIQUE("name"),
	CONSTRAINT "workspaces_logId_unique" UNIQUE("log_id")
);
--> statement-breakpoint
ALTER TABLE "credentials" ADD CONSTRAINT "credentials_workspace_id_workspaces_id_fk" FOREIGN KEY ("workspace_id") REFERENCES "public"."workspaces"("id") ON DELETE no action ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "credentials" ADD CONSTRAINT "credentials_user_id_users_id_fk" FOREIGN KEY ("user_id") REFERENCES "public"."users"("id") ON DELETE no action ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "members" ADD CONSTRAINT "members_workspace_id_workspaces_id_fk" FOREIGN KEY ("workspace_id") REFERENCES "public"."workspaces"("id") ON DELETE no action ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "members" ADD CONSTRAINT "members_user_id_users_id_fk" FOREIGN KEY ("user_id") REFERENCES "public"."users"("id") ON DELETE no action ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "sessions" ADD CONSTRAINT "sessions_user_id_users_id_fk" FOREIGN KEY ("user_id") REFERENCES "public"."users"("id") ON DELETE no action ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "sign_in_links" ADD CONSTRAINT "sign_in_links_workspace_id_workspaces_id_fk" FOREIGN KEY ("workspace_id") REFERENCES "public"."workspaces"("id") ON DELETE no action ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "sign_in_links" ADD CONSTRAINT "sign_in_links_user_id_users_id_fk" FOREIGN KEY ("user_id") REFERENCES "public"."users"("id") ON DELETE no action ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "users" ADD CONSTRAINT "users_password_from_workspaces_id_fk" FOREIGN KEY ("password_from") REFERENCES "public"."workspaces"("id") ON DELETE no action ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "provider_notices" ADD CONSTRAINT "provider_notices_workspace_id_workspaces_id_fk" FOREIGN KEY ("workspace_id") REFERENCES "public"."workspaces"("id") ON DELETE no action ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "statement_mappings" ADD CONSTRAINT "statement_mappings_workspace_id_workspaces_id_fk" FOREIGN KEY ("workspace_id") REFERENCES "public"."workspaces"("id") ON DELETE no action ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "statement_runs" ADD CONSTRAINT "statement_runs_workspace_id_workspaces_id_fk" FOREIGN KEY ("workspace_id") REFERENCES "public"."workspaces"("id") ON DELETE no action ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "log_heads" ADD CONSTRAINT "log_heads_workspace_id_workspaces_id_fk" FOREIGN KEY ("workspace_id") REFERENCES "public"."workspaces"("id") ON DELETE no action ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "announced_findings" ADD CONSTRAINT "announced_findings_destination_id_destinations_id_fk" FOREIGN KEY ("destination_id") REFERENCES "public"."destinations"("id") ON DELETE no action ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "deliveries" ADD CONSTRAINT "deliveries_workspace_id_workspaces_id_fk" FOREIGN KEY ("workspace_id") REFERENCES "public"."workspaces"("id") ON DELETE no action ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "deliveries" ADD CONSTRAINT "deliveries_destination_id_destinations_id_fk" FOREIGN KEY ("destination_id") REFERENCES "public"."destinations"("id") ON DELETE no action ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "destinations" ADD CONSTRAINT "destinations_workspace_id_workspaces_id_fk" FOREIGN KEY ("workspace_id") REFERENCES "public"."workspaces"("id") ON DELETE no action ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "escalations" ADD CONSTRAINT "escalations_workspace_id_workspaces_id_fk" FOREIGN KEY ("workspace_id") REFERENCES "public"."workspaces"("id") ON DELETE no action ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "checkpoints" ADD CONSTRAINT "checkpoints_workspace_id_workspaces_id_fk" FOREIGN KEY ("workspace_id") REFERENCES "public"."workspaces"("id") ON DELETE no action ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "search_cursors" ADD CONSTRAINT "search_cursors_workspace_id_workspaces_id_fk" FOREIGN KEY ("workspace_id") REFERENCES "public"."workspaces"("id") ON DELETE no action ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "catalogues" ADD CONSTRAINT "catalogues_workspace_id_workspaces_id_fk" FOREIGN KEY ("workspace_id") REFERENCES "public"."workspaces"("id") ON DELETE no action ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "settings" ADD CONSTRAINT "settings_workspace_id_workspaces_id_fk" FOREIGN KEY ("workspace_id") REFERENCES "public"."workspaces"("id") ON DELETE no action ON UPDATE no action;--> statement-breakpoint
CREATE INDEX "credentials_of_workspace" ON "credentials" USING btree ("workspace_id");--> statement-breakpoint
CREATE INDEX "members_of_user" ON "members" USING btree ("user_id");--> statement-breakpoint
CREATE INDEX "sessions_of_user" ON "sessions" USING btree ("user_id");--> statement-breakpoint
CREATE INDEX "sign_in_tries_by_reset" ON "sign_in_tries" USING btree ("resets_at");--> statement-breakpoint
CREATE INDEX "provider_notices_due" ON "provider_notices" USING btree ("workspace_id","look_at");--> statement-breakpoint
CREATE INDEX "statement_suggestions" ON "statement_lines" USING btree ("workspace_id","run_id","place") WHERE suggested;--> statement-breakpoint
CREATE INDEX "statement_pairs_of_action" ON "statement_pairs" USING btree ("workspace_id","action_key");--> statement-breakpoint
CREATE INDEX "findings_of_action" ON "findings" USING btree ("workspace_id","action_key");--> statement-breakpoint
CREATE INDEX "findings_by_status" ON "findings" USING btree ("workspace_id","status","at");--> statement-breakpoint
CREATE INDEX "findings_by_kind" ON "findings" USING btree ("workspace_id","kind","at");--> statement-breakpoint
CREATE INDEX "trace_reviews_by_verdict" ON "trace_reviews" USING btree ("workspace_id","verdict","at");--> statement-breakpoint
CREATE UNIQUE INDEX "events_dedupe" ON "events" USING btree ("dedupe_key") WHERE dedupe_key is not null;--> statement-breakpoint
CREATE INDEX "events_of_action" ON "events" USING btree ("action_key") WHERE action_key is not null;--> statement-breakpoint
CREATE INDEX "events_of_trace" ON "events" USING btree ("trace_key") WHERE action_key is null and trace_key is not null;--> statement-breakpoint
CREATE INDEX "events_of_conversation" ON "events" USING btree ("conversation_key") WHERE action_key is null and conversation_key is not null;--> statement-breakpoint
CREATE INDEX "events_by_people" ON "events" USING btree ("workspace_id","event_type","seq") WHERE source = 'person';--> statement-breakpoint
CREATE INDEX "deliveries_due" ON "deliveries" USING btree ("destination_id","due_at") WHERE status = 'pending';--> statement-breakpoint
CREATE INDEX "deliveries_in_trouble" ON "deliveries" USING btree ("destination_id") WHERE status in ('pending', 'failed') and problem is not null;--> statement-breakpoint
CREATE INDEX "deliveries_of_stream" ON "deliveries" USING btree ("destination_id") WHERE type = 'log.appended';--> statement-breakpoint
CREATE INDEX "deliveries_by_time" ON "deliveries" USING btree ("workspace_id","created_at");--> statement-breakpoint
CREATE INDEX "deliveries_of_action" ON "deliveries" USING gin ("action_keys");--> statement-breakpoint
CREATE INDEX "destinations_of_workspace" ON "destinations" USING btree ("workspace_id");--> statement-breakpoint
CREATE INDEX "actions_by_time" ON "actions" USING btree ("workspace_id","at","first_seq");--> statement-breakpoint
CREATE INDEX "actions_of_trace" ON "actions" USING btree ("trace_key") WHERE trace_key is not null;--> statement-breakpoint
CREATE INDEX "actions_of_conversation" ON "actions" USING btree ("conversation_key") WHERE conversation_key is not null;--> statement-breakpoint
CREATE INDEX "actions_by_state" ON "actions" USING btree ("workspace_id","state","at","first_seq") WHERE state <> 'completed';--> statement-breakpoint
CREATE INDEX "actions_twins" ON "actions" USING btree ("twin_key","at") WHERE twin_key is not null;--> statement-breakpoint
CREATE INDEX "actions_on_target" ON "actions" USING btree ("target_key") WHERE target_key is not null;--> statement-breakpoint
CREATE INDEX "actions_of_customer" ON "actions" USING btree ("customer_key") WHERE customer_key is not null;--> statement-breakpoint
CREATE INDEX "actions_corrections" ON "actions" USING btree ("compensates_key") WHERE compensates_key is not null;--> statement-breakpoint
CREATE INDEX "actions_retried" ON "actions" USING btree ("workspace_id","at") WHERE attempts > 1 or unknown_attempts > 0 or cardinality(refs) > 1;--> statement-breakpoint
CREATE INDEX "actions_due" ON "actions" USING btree ("due_at") WHERE due_at is not null;--> statement-breakpoint
CREATE INDEX "actions_by_reference" ON "actions" USING gin ("refs") WHERE refs is not null;--> statement-breakpoint
CREATE INDEX "conversations_by_time" ON "conversations" USING btree ("workspace_id","at","first_seq");--> statement-breakpoint
CREATE INDEX "conversations_of_customer" ON "conversations" USING btree ("customer_key") WHERE customer_key is not null;--> statement-breakpoint
CREATE INDEX "traces_by_time" ON "traces" USING btree ("workspace_id","at","first_seq");--> statement-breakpoint
CREATE INDEX "traces_of_conversation" ON "traces" USING btree ("conversation_key") WHERE conversation_key is not null;--> statement-breakpoint
CREATE INDEX "search_by_term" ON "search_entries" USING gin ("terms") WITH (gin_pending_list_limit=1024);