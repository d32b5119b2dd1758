DROP INDEX "actions_by_traits";--> statement-breakpoint
CREATE INDEX "actions_by_traits" ON "actions" USING btree ("workspace_id","traits","at") WHERE traits & 1791 <> 0;