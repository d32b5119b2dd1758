import { z } from "zod";
import { moneySchema } from "@/lib/domain/event-schema";
import {
  type ActionReply,
  AWAITED,
  type ClientConfig,
  FIELD_RULES,
  NEXT_STEPS,
  type OutcomeReply,
  RESULTS,
  SOURCES,
  STATES,
  STATUSES,
} from "@/sdk/src/contract";

const text = z.string().nullable();
const money = moneySchema.meta({ id: "Money" }).nullable();

const outcomeSchema = z
  .object({
    status: z.enum(STATUSES),
    message: z.string(),
    reference: text.optional(),
    waiting_for: z.enum(AWAITED).optional(),
    retryable: z.boolean().optional(),
    fix: z.string().optional(),
    retry_after_ms: z.int().optional(),
    successor_id: text.optional(),
  } satisfies Record<keyof OutcomeReply, z.ZodType>)
  .meta({ id: "Outcome" });

/** Describes an action in openapi.json. The type checker holds its fields to the contract's. */
export const actionSchema = z
  .object({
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
      z
        .object({
          attempt_id: z.string(),
          source: z.enum(SOURCES),
          started_at: text,
          finished_at: text,
          result: z.enum(RESULTS).nullable(),
          external_reference: text,
        })
        .meta({ id: "Attempt" }),
    ),
    effects: z.array(z.object({ external_reference: text, amount: money }).meta({ id: "Effect" })),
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
    outcome: outcomeSchema,
  } satisfies Record<keyof ActionReply, z.ZodType>)
  .meta({ id: "Action" });

export const errorSchema = z
  .object({
    error: z.looseObject({
      code: z.string(),
      message: z.string(),
      action: actionSchema.optional(),
      successor: actionSchema.optional(),
      outcome: outcomeSchema.optional(),
      retry_after_ms: z.int().optional(),
    }),
  })
  .meta({ id: "Refusal" });

export const clientConfigSchema = z
  .object({
    digest_key: z.string(),
    can: z.array(z.string()),
    agent_id: text,
    secrets: z.object({
      names: z.array(z.object({ class: text, pattern: z.string() })),
      parts: z.string(),
      text: z.array(z.object({ class: z.string(), pattern: z.string(), ignore_case: z.boolean() })),
    }),
    tools: z.array(
      z.object({
        tool: z.string(),
        operation: z.string().optional(),
        kind: z.string(),
        fields: z.record(z.string(), z.enum(FIELD_RULES)),
        check: z.looseObject({}).optional(),
      }),
    ),
  } satisfies Record<keyof ClientConfig, z.ZodType>)
  .meta({ id: "ClientConfig" });

export const pageOf = (item: z.ZodType) => z.object({ items: z.array(item), next_cursor: z.string().nullable() });
