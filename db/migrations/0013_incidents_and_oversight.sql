CREATE TABLE "incident_marks" (
	"workspace_id" integer NOT NULL,
	"incident_id" text COLLATE "C" NOT NULL,
	"subject" text COLLATE "C" NOT NULL,
	"key" text COLLATE "C" NOT NULL,
	"mark" text COLLATE "C" NOT NULL,
	"seq" bigint NOT NULL,
	CONSTRAINT "incident_marks_incident_id_subject_key_workspace_id_pk" PRIMARY KEY("incident_id","subject","key","workspace_id")
);
--> statement-breakpoint
CREATE TABLE "incident_steps" (
	"workspace_id" integer NOT NULL,
	"incident_id" text COLLATE "C" NOT NULL,
	"seq" bigint NOT NULL,
	"type" text COLLATE "C" NOT NULL,
	"count" integer NOT NULL,
	CONSTRAINT "incident_steps_workspace_id_incident_id_seq_pk" PRIMARY KEY("workspace_id","incident_id","seq")
);
--> statement-breakpoint
CREATE TABLE "incidents" (
	"workspace_id" integer NOT NULL,
	"id" text COLLATE "C" NOT NULL,
	"seq" bigint NOT NULL,
	"opened_at" timestamp (3) with time zone NOT NULL,
	"opened_by" text NOT NULL,
	"limit_id" text,
	"pause_id" text COLLATE "C",
	"title_seq" bigint NOT NULL,
	"filter" jsonb,
	"added" text[] NOT NULL,
	"removed" text[] NOT NULL,
	"closed_at" timestamp (3) with time zone,
	CONSTRAINT "incidents_workspace_id_id_pk" PRIMARY KEY("workspace_id","id")
);
--> statement-breakpoint
ALTER TABLE "actions" ADD COLUMN "answer" text COLLATE "C";--> statement-breakpoint
ALTER TABLE "actions" ADD COLUMN "asked_for" text COLLATE "C";--> statement-breakpoint
ALTER TABLE "actions" ADD COLUMN "votes" text[];--> statement-breakpoint
CREATE INDEX "incident_marks_of_step" ON "incident_marks" USING btree ("workspace_id","seq");--> statement-breakpoint
CREATE INDEX "incidents_by_time" ON "incidents" USING btree ("workspace_id","opened_at","seq");