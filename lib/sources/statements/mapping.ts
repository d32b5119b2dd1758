import { z } from "zod";

const column = z.string().trim().min(1).max(200);
const values = z.array(z.string().max(200)).max(50);

/** Says which of a file's columns hold what, for a provider that is not recognised. */
export const Mapping = z
  .strictObject({
    time: column,
    /** The time of day, and the time zone, where each has a column of its own. */
    clock: column.optional(),
    zone: column.optional(),
    amount: column,
    /** The amounts are cents, or the currency's like. */
    minor_units: z.boolean().optional(),
    currency: column.optional(),
    /** For a file that has no currency column. */
    fixed_currency: z
      .string()
      .regex(/^[A-Za-z]{3}$/, "A currency is three letters, such as USD.")
      .optional(),
    reference: column.optional(),
    payment: column.optional(),
    action_id: column.optional(),
    refunds: z.enum(["all", "negative", "by_type"]),
    type: column.optional(),
    refund_types: values.optional(),
    reversal_types: values.optional(),
    /** Types that take money out and are no refund, such as fees. Any other that does is pointed out. */
    other_types: values.optional(),
  })
  .refine((mapping) => mapping.currency ?? mapping.fixed_currency, {
    message: "Name the currency column, or give one currency for the whole file.",
    path: ["currency"],
  })
  .refine((mapping) => mapping.refunds !== "by_type" || (mapping.type && mapping.refund_types?.length), {
    message: "Name the type column, and the values in it that mean a refund.",
    path: ["type"],
  });

export type Mapping = z.infer<typeof Mapping>;
