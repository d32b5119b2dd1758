"use server";

import { z } from "zod";
import { action } from "@/app/action";
import { requireSecondFactor } from "@/lib/server/features/access/factor-policy";
import { createSignInLink } from "@/lib/server/features/access/links";
import { addUser, disableMember } from "@/lib/server/features/access/members";
import { requestWaiver } from "@/lib/server/features/two-person/kinds/factor-waiver";
import { changeAccess } from "@/lib/server/features/two-person/kinds/self-grant";
import { TypedList } from "@/lib/server/platform/input";
import { BasedOn } from "@/lib/server/platform/versions";

const Who = z.object({ email: z.string("Give an e-mail address.") });

const MemberForm = Who.extend({
  roles: z.array(z.string()).default([]),
  grants: z.array(z.string()).default([]),
  groups: TypedList,
  reason: z.string().optional(),
});

export const invite = action(
  "workspace:manage",
  MemberForm,
  async (caller, form) => (await addUser(caller, form)).signInUrl,
);

export const editMember = action("workspace:manage", MemberForm.extend(BasedOn.shape), changeAccess);

export const makeLink = action("workspace:manage", Who, (caller, { email }) => createSignInLink(caller, email));

export const disable = action("workspace:manage", Who, (caller, { email }) => disableMember(caller, email));

export const requireFactor = action("workspace:manage", BasedOn, (caller, { basedOn }) =>
  requireSecondFactor(caller, basedOn),
);

export const askToWaiveFactor = action(
  "workspace:manage",
  z.object({ reason: z.string().default("") }),
  (caller, { reason }) => requestWaiver(caller, reason),
);
