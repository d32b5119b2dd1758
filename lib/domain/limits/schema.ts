import { z } from "zod";
import { LIMITS } from "@/sdk/src/contract";
import { UNIT_NAME } from "../money";
import { DIMENSIONS, type Dimension, LIMIT_OUTCOMES, LONGEST_WINDOW_S } from "./terms";

/** Those that a pause can name. */
const PAUSABLE: readonly Dimension[] = ["tenant", "agent", "agent_version", "kind", "tool"];

/** Each costs the gate one look-up on the calls that it covers. */
const MOST_LIMITS = 50;

const name = z
  .string()
  .min(1)
  .max(LIMITS.idLength)
  .regex(/^[^\p{Cc}\p{Cs}]*$/u, "must be printable");

const maxAmount = z
  .record(
    z.string().refine((code) => /^[A-Z]{3}$/.test(code) || UNIT_NAME.test(code)),
    z.int("must be a whole number of minor units, such as cents").min(0),
    {
      error: (issue) =>
        issue.code === "invalid_key" ? "must be a currency's code in capitals, such as USD" : undefined,
    },
  )
  .refine((amounts) => Object.keys(amounts).length > 0, "needs at least one currency");

export const limitSchema = z
  .strictObject({
    id: name,
    kinds: z.array(name).min(1).optional().describe("It covers actions of these kinds"),
    tools: z.array(name).min(1).optional().describe("It covers these tools, named as on the Tools page"),
    only_with: z
      .array(z.enum(["amount", "target", "customer"]))
      .optional()
      .describe("It covers only the actions that have all of these"),
    per: z.array(z.enum(DIMENSIONS)).optional().describe("Empty for the whole workspace"),
    within_s: z
      .number()
      .positive()
      .max(LONGEST_WINDOW_S, "must be at most 366 days (31622400)")
      .describe("The rolling window, in seconds"),
    max_count: z.int().min(0).optional().describe("The most actions that may stand, this one included"),
    max_amount: maxAmount.optional().describe("The most money that may stand, in minor units by currency"),
    then: z.enum(LIMIT_OUTCOMES).optional().describe("What passing it does. The default is require_approval."),
    message: z.string().min(1).max(4000).optional(),
    approvers: z.int().min(1).max(5).optional(),
    group: name.optional(),
    shadow: z.boolean().optional().describe("It decides nothing, and records what it would have done"),
  })
  .superRefine(({ kinds, per = [], then }, context) => {
    const complain = (key: string, message: string): void => context.addIssue({ code: "custom", path: [key], message });
    if (kinds?.includes("read")) complain("kinds", "cannot hold read: limits count changes only");
    if (then === "pause" && !per.every((dimension) => PAUSABLE.includes(dimension))) {
      complain("per", `of a limit that pauses can hold only ${PAUSABLE.join(", ")}`);
    }
  });

export type Limit = z.infer<typeof limitSchema>;

export const limitsSchema = z
  .array(limitSchema)
  .max(MOST_LIMITS)
  .superRefine((limits, context) => {
    for (const [index, { id }] of limits.entries()) {
      if (limits.findIndex((other) => other.id === id) === index) continue;
      context.addIssue({ code: "custom", path: [index, "id"], message: "is the id of an earlier limit" });
    }
  });
