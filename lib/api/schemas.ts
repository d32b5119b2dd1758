import { z } from "zod";
import { moneySchema } from "@/lib/domain/event-schema";
import { type ActionReply, NEXT_STEPS, RESULTS, SOURCES, STATES } from "@/sdk/src/contract";

const text = z.string().nullable();
const money = moneySchema.nullable();

/** Describes an action in openapi.json. The type checker holds its fields to the contract's. */
export const actionSchema = z.object({
  action_id: z.string(),
  trace_id: text,
  conversation_id: text,
  tool: text,
  operation: text,
  kind: text,
  state: z.enum(STATES),
  next: z.enum(NEXT_STEPS),
  gated: z.boolean(),
  consequence: text,
  input_hash: text,
  idempotency_key: text,
  amount: money,
  attempts: z.array(
    z.object({
      attempt_id: z.string(),
      source: z.enum(SOURCES),
      started_at: text,
      finished_at: text,
      result: z.enum(RESULTS).nullable(),
      external_reference: text,
    }),
  ),
  effects: z.array(z.object({ external_reference: text, amount: money })),
  policy_rule: text,
  reason: text,
  expires_at: text,
  approvals: z.object({ given: z.int(), needed: z.int() }),
  fix: text,
  retry_after_ms: z.int().nullable(),
  output: z.unknown(),
  supersedes: text,
  successor_id: text,
  edits: z.looseObject({}).nullable(),
  compensates: text,
  outcome_version: z.string(),
} satisfies Record<keyof ActionReply, z.ZodType>);
