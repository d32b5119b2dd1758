import { z } from "zod";
import { invalid } from "./errors";

export const label = (noun: string, max = 100): z.ZodString =>
  z
    .string(`Give ${noun}.`)
    .trim()
    .min(1, `Give ${noun}.`)
    .max(max, `Keep ${noun} to ${max} characters.`)
    .regex(/^[^\p{Cc}\p{Cs}]*$/u, `Use only printable characters in ${noun}.`);

/** A form's field of names with commas between them. */
export const TypedList = z
  .string()
  .default("")
  .transform((text) => text.split(",").flatMap((item) => item.trim() || []));

export const Email = z
  .string("Give an e-mail address.")
  .trim()
  .toLowerCase()
  .max(254)
  .regex(/^[^\s\p{C}@<>,;"]+@[^\s\p{C}@<>,;"]+$/u, "Give an e-mail address, such as dana@example.com.");

/** Parses, or refuses with the first fault's own message. */
export function checked<S extends z.ZodType>(schema: S, value: unknown): z.output<S> {
  const result = schema.safeParse(value);
  if (!result.success) throw invalid(result.error.issues[0]?.message ?? result.error.message);
  return result.data;
}
