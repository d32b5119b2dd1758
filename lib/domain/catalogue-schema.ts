import { z } from "zod";
import { FIELD_RULES, LIMITS } from "@/sdk/src/contract";
import { REVIEW_MODES } from "./envelope";
import { limitsSchema } from "./limits/schema";

const RULE_OUTCOMES = ["allow", "deny", "require_approval", "alert"] as const;

const TEN_YEARS_S = 10 * 365 * 86_400;

const name = z
  .string()
  .min(1)
  .max(LIMITS.idLength)
  .regex(/^[^\p{Cc}\p{Cs}]*$/u, "must be printable");
const expression = z.string().min(1).max(4000);
const seconds = z.number().min(0).max(TEN_YEARS_S);

const approvers = z.int().min(1).max(5);

const rule = z
  .strictObject({
    id: name,
    when: expression,
    then: z.enum(RULE_OUTCOMES),
    message: expression.optional(),
    approvers: approvers.optional(),
    group: name.optional(),
    shadow: z.boolean().optional(),
  })
  .refine(
    ({ then, approvers, group }) => then === "require_approval" || (approvers ?? group) === undefined,
    "has approvers or a group, but asks nobody",
  );

const fact = z.strictObject({
  from: z
    .array(
      z
        .string()
        .min(1)
        .max(2 * LIMITS.idLength + 1),
    )
    .min(1)
    .max(20),
  where: expression.optional(),
  max_age_s: seconds.positive().optional(),
  every: z.boolean().optional(),
});

const MOST_FACTS = 10;

const facts = z
  .record(z.string().regex(/^[a-z]\w{0,63}$/i), fact, {
    error: (issue) => (issue.code === "invalid_key" ? "must be a name of letters, digits and _" : undefined),
  })
  .refine((named) => Object.keys(named).length <= MOST_FACTS, `may be at most ${MOST_FACTS}`);

const amount = z
  .strictObject({
    minor: expression.optional(),
    major: expression.optional(),
    currency: expression,
    scale: z.enum(["iso", "stripe"]).optional(),
  })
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
  account: z
    .string()
    .regex(/^[\w][\w .-]{0,39}$/, "must be up to 40 letters, digits, spaces, points and hyphens")
    .optional(),
  fields: z
    .record(z.string().regex(/^(input|output)\../), z.enum(FIELD_RULES), {
      error: (issue) => (issue.code === "invalid_key" ? "must start with input. or output." : undefined),
    })
    .optional(),
  scope: name.optional(),
  facts: facts.optional(),
  rules: z.array(rule).optional(),
  approval: z
    .strictObject({
      expires_in_s: seconds.positive().optional(),
      approvers: approvers.optional(),
      group: name.optional(),
      escalate_after_s: seconds.positive().optional(),
      escalate_to: name.optional(),
    })
    .optional(),
  error_when: expression.optional(),
  refusals: z.array(z.string().trim().min(3).max(200)).max(100).optional(),
  settle_s: seconds.optional(),
  idempotent_for_s: seconds.optional(),
  duplicate_window_s: seconds.optional(),
  check: z
    .strictObject({ tool: name, input: z.record(z.string(), z.string()), reference: z.string().optional() })
    .optional(),
});

const testCall = z.strictObject({
  tool: name,
  operation: name.optional(),
  input: z.unknown().optional(),
  agent: z.partialRecord(z.enum(["id", "version", "model", "prompt_version"]), name).optional(),
  customer_id: name.optional(),
  tenant_id: name.optional(),
  conversation_id: name.optional(),
  on_behalf_of: name.optional(),
  metadata: z.record(z.string(), z.unknown()).optional(),
});

const MOST_CALLS_BEFORE = 1000;

const earlierCall = testCall.extend({
  output: z.unknown().optional(),
  result: z.enum(["succeeded", "failed", "unknown"]).optional(),
  ago_s: seconds.optional().describe("How long before the call it was made"),
  times: z.int().min(1).optional().describe("How often it was made"),
});

const test = z.strictObject({
  name,
  now: z.iso.datetime({ offset: true }).optional().describe("When the call is made"),
  before: z
    .array(earlierCall)
    .refine(
      (calls) => calls.reduce((sum, { times = 1 }) => sum + times, 0) <= MOST_CALLS_BEFORE,
      `may be at most ${MOST_CALLS_BEFORE} calls`,
    )
    .optional()
    .describe(
      "Earlier calls, which have the call's agent, customer, tenant and conversation unless they name their own",
    ),
  call: testCall,
  expect: z.enum(["approved", "approval_required", "denied"]),
  rule: name.optional().describe("The id of the rule or limit that must decide"),
});

export const catalogueSchema = z.strictObject({
  $schema: z.string().max(2000).optional(),
  tools: z.array(toolEntrySchema).max(5000),
  limits: limitsSchema.optional(),
  tests: z.array(test).max(1000).optional(),
});

export type ToolEntry = z.infer<typeof toolEntrySchema>;
export type CatalogueSource = z.infer<typeof catalogueSchema>;
export type CatalogueTest = z.infer<typeof test>;
export type TestCall = z.infer<typeof testCall>;
export type FactEntry = z.infer<typeof fact>;
export type ToolRule = z.infer<typeof rule>;

/** For editors. It knows the keys and their types, but not whether an expression can be evaluated. */
export const catalogueJsonSchema = (): object => ({
  title: "Deedbook tool catalogue",
  ...z.toJSONSchema(catalogueSchema, { io: "input", target: "draft-7" }),
});
