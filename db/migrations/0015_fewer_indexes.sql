DROP INDEX "actions_counted_by_target";--> statement-breakpoint
DROP INDEX "actions_counted_by_customer";--> statement-breakpoint
DROP INDEX "actions_on_target";--> statement-breakpoint
DROP INDEX "actions_of_customer";--> statement-breakpoint
CREATE INDEX "actions_on_target" ON "actions" USING btree ("target_key","counted_at","first_seq") WHERE target_key is not null;--> statement-breakpoint
CREATE INDEX "actions_of_customer" ON "actions" USING btree ("customer_key","counted_at","first_seq") WHERE customer_key is not null;