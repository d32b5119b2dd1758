CREATE FUNCTION refuse_change() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
  RAISE EXCEPTION '% is append-only: % is not allowed', TG_TABLE_NAME, TG_OP USING ERRCODE = 'insufficient_privilege';
END
$$;
--> statement-breakpoint
CREATE TRIGGER events_append_only BEFORE UPDATE OR DELETE OR TRUNCATE ON events
  FOR EACH STATEMENT EXECUTE FUNCTION refuse_change();
--> statement-breakpoint
-- These rows change in nearly every commit; room on the page lets them do so without touching an index.
ALTER TABLE log_heads SET (fillfactor = 10);
--> statement-breakpoint
ALTER TABLE action_counts SET (fillfactor = 50);
--> statement-breakpoint
-- ANALYZE copies sample values into pg_statistic, where erasure could not reach them.
ALTER TABLE details ALTER body SET STATISTICS 0;
--> statement-breakpoint
ALTER TABLE evidence ALTER sealed SET STATISTICS 0;
--> statement-breakpoint
ALTER TABLE actions ALTER action_id SET STATISTICS 0, ALTER customer_id SET STATISTICS 0,
  ALTER tenant_id SET STATISTICS 0, ALTER target SET STATISTICS 0, ALTER consequence SET STATISTICS 0;
--> statement-breakpoint
ALTER TABLE traces ALTER trace_id SET STATISTICS 0;
--> statement-breakpoint
ALTER TABLE conversations ALTER conversation_id SET STATISTICS 0, ALTER customer_id SET STATISTICS 0;
