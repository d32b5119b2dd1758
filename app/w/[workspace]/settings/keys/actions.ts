"use server";

import { z } from "zod";
import { action } from "@/app/action";
import { createKey, revokeCredential } from "@/lib/server/features/access/credentials";
import { TypedList } from "@/lib/server/platform/input";

const KeyForm = z.object({
  name: z.string().optional(),
  can: z.array(z.string()).default([]),
  scopes: TypedList,
  agent: z.string().optional(),
});

export const makeKey = action("workspace:manage", KeyForm, async (caller, form) => (await createKey(caller, form)).key);

export const revokeKey = action("workspace:manage", z.object({ id: z.string() }), (caller, { id }) =>
  revokeCredential(caller, "key", id),
);
