import { z } from "zod";
import { ABILITIES, GRANTS, ROLES } from "@/lib/domain/permissions";
import { invalid } from "./errors";

const setOf = <T extends z.ZodType>(item: T) =>
  z
    .array(item)
    .max(100)
    .transform((items) => [...new Set(items)]);

const oneOf = <const T extends readonly [string, ...string[]]>(noun: string, names: T) =>
  z.enum(names, { error: (issue) => `"${issue.input}" is not ${noun}. Choose from: ${names.join(", ")}.` });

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

export const Access = z.object({
  roles: setOf(oneOf("a role", ROLES)).refine((roles) => roles.length > 0, "Choose at least one role."),
  grants: setOf(oneOf("a grant", GRANTS)).default([]),
  groups: setOf(label("a group's name")).default([]),
});
export type Access = z.output<typeof Access>;

export const namesIn = ({ roles, grants, groups }: Access): string[] => [...roles, ...grants, ...groups];

/** What `access` holds that `other` does not. */
export const accessBeyond = (access: Access, other: Access): Access => ({
  roles: access.roles.filter((role) => !other.roles.includes(role)),
  grants: access.grants.filter((grant) => !other.grants.includes(grant)),
  groups: access.groups.filter((group) => !other.groups.includes(group)),
});

export const mergeAccess = (all: readonly Access[]): Access => ({
  roles: [...new Set(all.flatMap(({ roles }) => roles))],
  grants: [...new Set(all.flatMap(({ grants }) => grants))],
  groups: [...new Set(all.flatMap(({ groups }) => groups))],
});

/** Roles, grants and approver groups as someone typed them. */
export interface AccessInput {
  roles: readonly string[];
  grants?: readonly string[];
  groups?: readonly string[];
}

export const KeyRights = z.object({
  can: setOf(oneOf("something a key can do", ABILITIES)).refine(
    (abilities) => abilities.length > 0,
    "Choose at least one thing that the key can do.",
  ),
  scopes: setOf(label("a scope", 256)).default([]),
});

/** Parses, or refuses with the first fault's own message. */
export function checked<S extends z.ZodType>(schema: S, value: unknown): z.output<S> {
  const result = schema.safeParse(value);
  if (!result.success) throw invalid(result.error.issues[0]?.message ?? result.error.message);
  return result.data;
}
