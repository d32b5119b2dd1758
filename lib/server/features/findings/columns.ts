import { links } from "@/lib/links";
import type { Workspace } from "@/lib/server/platform/caller";
import type { CsvColumns } from "@/lib/server/platform/csv";
import { pageUrl } from "@/lib/server/platform/page-url";
import type { FindingView } from "./list";
import type { Subject } from "./subject";

export const subjectColumns = <Row>(workspace: Workspace, of: (row: Row) => Subject): CsvColumns<Row> => ({
  action_id: (row) => of(row).actionId,
  trace_id: (row) => of(row).traceId,
  conversation_id: (row) => of(row).conversationId,
  customer_id: (row) => of(row).customerId,
  occurred_at: (row) => of(row).at,
  tool: (row) => of(row).tool,
  operation: (row) => of(row).operation,
  consequence: (row) => of(row).label,
  state: (row) => of(row).state,
  agent_version: (row) => of(row).release,
  attempts: (row) => of(row).attempts,
  unknown_attempts: (row) => of(row).unknownAttempts,
  references: (row) => of(row).references.join(" "),
  link: (row) => pageUrl(workspace, links.action(of(row).actionId)),
  tenant_id: (row) => of(row).tenantId,
  paid: (row) => of(row).paid,
  paid_currency: (row) => of(row).paid?.currency,
  customer_alias: (row) => of(row).customer?.alias,
});

export const findingColumns = (workspace: Workspace): CsvColumns<FindingView> => ({
  id: (row) => row.id,
  kind: (row) => row.kind,
  status: (row) => row.status,
  amount: (row) => row.amount,
  currency: (row) => row.amount?.currency,
  outcome: (row) => row.resolution?.outcome,
  outcome_amount: (row) => row.resolution?.amount,
  resolved_at: (row) => row.resolution?.at,
  related_action_id: (row) => row.related?.actionId,
  ...subjectColumns(workspace, (row: FindingView) => row.action),
});
