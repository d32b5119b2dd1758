ALTER TABLE "erased_keys" ADD COLUMN "conversation" boolean DEFAULT true NOT NULL;--> statement-breakpoint
ALTER TABLE "erased_keys" ADD COLUMN "trace" boolean DEFAULT true NOT NULL;--> statement-breakpoint
ALTER TABLE "erased_keys" ADD COLUMN "action" boolean DEFAULT true NOT NULL;