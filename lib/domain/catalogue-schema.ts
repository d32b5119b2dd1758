import { z } from "zod";
import { FIELD_RULES, LIMITS } from "@/sdk/src/contract";
import { REVIEW_MODES } from "./envelope";

const RULE_OUTCOMES = ["allow", "deny", "require_approval", "alert"] as const;

const TEN_YEARS_S = 10 * 365 * 86_400;

const name = z
  .string()
  .min(1)
  .max(LIMITS.idLength)
  .regex(/^[^\p{Cc}\p{Cs}]*$/u, "must be printable");
const expression = z.string().min(1).max(4000);
const seconds = z.number().min(0).max(TEN_YEARS_S);

const rule = z.strictObject({ id: name, when: expression, then: z.enum(RULE_OUTCOMES) });

const amount = z
  .strictObject({ minor: expression.optional(), major: expression.optional(), currency: expression })
  .refine(({ minor, major }) => (minor === undefined) !== (major === undefined), "needs either minor or major");

export const toolEntrySchema = z.strictObject({
  tool: name,
  operation: name.optional(),
  kind: name.max(100),
  review_mode: z.enum(REVIEW_MODES),
  sample_rate: z.number().min(0).max(1).optional(),
  consequence: expression.optional(),
  target: expression.optional(),
  customer: expression.optional(),
  reference: expression.optional(),
  lookup: z.array(expression).optional(),
  amount: amount.optional(),
  fields: z
    .record(z.string().regex(/^(input|output)\../), z.enum(FIELD_RULES), {
      error: (issue) => (issue.code === "invalid_key" ? "must start with input. or output." : undefined),
    })
    .optional(),
  scope: name.optional(),
  rules: z.array(rule).optional(),
  approval: z
    .strictObject({
      expires_in_s: seconds.positive().optional(),
      approvers: z.int().min(1).max(5).optional(),
      group: name.optional(),
      escalate_after_s: seconds.positive().optional(),
    })
    .optional(),
  error_when: expression.optional(),
  settle_s: seconds.optional(),
  idempotent_for_s: seconds.optional(),
  duplicate_window_s: seconds.optional(),
  check: z
    .strictObject({ tool: name, input: z.record(z.string(), z.string()), reference: z.string().optional() })
    .optional(),
});

export const catalogueSchema = z.object({ tools: z.array(toolEntrySchema).max(5000) });

export type ToolEntry = z.infer<typeof toolEntrySchema>;
export type ToolRule = z.infer<typeof rule>;
