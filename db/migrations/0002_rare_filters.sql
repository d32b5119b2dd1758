CREATE INDEX "events_by_kind" ON "events" USING btree ("workspace_id","source","event_type");--> statement-breakpoint
CREATE INDEX "actions_by_facets" ON "actions" USING btree ("workspace_id","tool","kind","agent_id");--> statement-breakpoint
CREATE INDEX "actions_of_tenant" ON "actions" USING btree ("tenant_key") WHERE tenant_key is not null;--> statement-breakpoint
CREATE INDEX "actions_retries" ON "actions" USING btree ("workspace_id","at","attempts","customer_key","tenant_key","agent_id","agent_version","key") WHERE attempts > 1;--> statement-breakpoint
-- An action's events lie side by side, so a sample of pages sees far too few keys, and each would look costly to follow.
ALTER TABLE events ALTER action_key SET (n_distinct = -0.3), ALTER trace_key SET (n_distinct = -0.15),
  ALTER conversation_key SET (n_distinct = -0.1);
--> statement-breakpoint
-- A list's plan turns on how rare its filter's value is, which the private cluster's small samples would misjudge.
ALTER TABLE actions ALTER state SET STATISTICS 50, ALTER kind SET STATISTICS 50, ALTER tool SET STATISTICS 50,
  ALTER agent_id SET STATISTICS 50;
--> statement-breakpoint
ANALYZE events, actions;
