import { z } from "zod";
import { ABILITIES, GRANTS, ROLES } from "@/lib/domain/permissions";
import { label } from "@/lib/server/platform/input";

const setOf = <T extends z.ZodType>(item: T) =>
  z
    .array(item)
    .max(100)
    .transform((items) => [...new Set(items)]);

const oneOf = <const T extends readonly [string, ...string[]]>(noun: string, names: T) =>
  z.enum(names, { error: (issue) => `"${issue.input}" is not ${noun}. Choose from: ${names.join(", ")}.` });

/** Any roles, grants and approver groups, even none. */
export const SomeAccess = z.object({
  roles: setOf(oneOf("a role", ROLES)),
  grants: setOf(oneOf("a grant", GRANTS)).default([]),
  groups: setOf(label("a group's name")).default([]),
});

/** What a member holds. */
export const Access = SomeAccess.extend({
  roles: SomeAccess.shape.roles.refine((roles) => roles.length > 0, "Choose at least one role."),
});
export type Access = z.output<typeof Access>;

/** Roles, grants and approver groups as someone typed them. */
export interface AccessInput {
  roles: readonly string[];
  grants?: readonly string[];
  groups?: readonly string[];
}

export const namesIn = ({ roles, grants, groups }: Access): string[] => [...roles, ...grants, ...groups];

/** What `access` holds that `other` does not. */
export const accessBeyond = (access: Access, other: Access): Access => ({
  roles: access.roles.filter((role) => !other.roles.includes(role)),
  grants: access.grants.filter((grant) => !other.grants.includes(grant)),
  groups: access.groups.filter((group) => !other.groups.includes(group)),
});

export const exceeds = (access: Access, other: Access): boolean => namesIn(accessBeyond(access, other)).length > 0;

export const isSameAccess = (one: Access, other: Access): boolean => !exceeds(one, other) && !exceeds(other, one);

export const mergeAccess = (all: readonly Access[]): Access => ({
  roles: [...new Set(all.flatMap(({ roles }) => roles))],
  grants: [...new Set(all.flatMap(({ grants }) => grants))],
  groups: [...new Set(all.flatMap(({ groups }) => groups))],
});

export const KeyRights = z.object({
  can: setOf(oneOf("something a key can do", ABILITIES)).refine(
    (abilities) => abilities.length > 0,
    "Choose at least one thing that the key can do.",
  ),
  scopes: setOf(label("a scope", 256)).default([]),
  agent: label("the agent's id", 256).optional(),
});
