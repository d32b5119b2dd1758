import { z } from "zod";
import { moneySchema } from "@/lib/domain/event-schema";
import { FINDING_STATUSES, OUTCOMES } from "@/lib/domain/finding-text";
import { FINDING_KINDS } from "@/sdk/src/contract";
import type { FindingView } from "./list";

export const findingReplySchema = z.object({
  id: z.string(),
  kind: z.enum(FINDING_KINDS),
  status: z.enum(FINDING_STATUSES),
  action_id: z.string(),
  related_action_id: z.string().nullable().describe("The earlier action, when it spans two"),
  trace_id: z.string(),
  conversation_id: z.string().nullable(),
  tool: z.string().nullable(),
  operation: z.string().nullable(),
  amount: moneySchema.nullable().describe("The action's amount, or the excess of a duplicate"),
  occurred_at: z.string().nullable(),
  title: z.string(),
  what_happened: z.string(),
  why_it_matters: z.string(),
  next_step: z.string(),
  owner_id: z.string().nullable(),
  with_finance: z.boolean(),
  outcome: z.enum(OUTCOMES).nullable(),
  outcome_amount: moneySchema.nullable(),
  resolved_at: z.string().nullable(),
  version: z.string().describe("To send as `based_on`"),
});
export type FindingReply = z.infer<typeof findingReplySchema>;

export function toFindingReply(finding: FindingView): FindingReply {
  const { id, kind, status, action, amount, title, resolution } = finding;
  return {
    id,
    kind,
    status,
    action_id: action.actionId,
    related_action_id: finding.related?.actionId ?? null,
    trace_id: action.traceId,
    conversation_id: action.conversationId,
    tool: action.tool,
    operation: action.operation,
    amount,
    occurred_at: action.at,
    title,
    what_happened: finding.happened,
    why_it_matters: finding.matters,
    next_step: finding.next,
    owner_id: finding.ownerId,
    with_finance: finding.withFinance,
    outcome: resolution?.outcome ?? null,
    outcome_amount: resolution?.amount ?? null,
    resolved_at: resolution?.at ?? null,
    version: finding.version,
  };
}
