DROP INDEX "actions_of_trace";--> statement-breakpoint
DROP INDEX "actions_of_conversation";--> statement-breakpoint
ALTER TABLE "findings" ADD COLUMN "verdict" text COLLATE "C";--> statement-breakpoint
CREATE INDEX "actions_of_trace" ON "actions" USING btree ("trace_key","last_seq") WHERE trace_key is not null;--> statement-breakpoint
CREATE INDEX "actions_of_conversation" ON "actions" USING btree ("conversation_key","last_seq") WHERE conversation_key is not null;