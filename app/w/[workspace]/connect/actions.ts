"use server";

import { z } from "zod";
import { action } from "@/app/action";
import { createKey } from "@/lib/server/features/access/credentials";
import { dismissUnread } from "@/lib/server/features/import/unread";

export const makeAgentKey = action("workspace:manage", z.object({}), async (caller) => {
  const { key } = await createKey(caller, { can: ["gate", "record"], name: "Made on the Connect page" });
  return key;
});

const seen = z.object({ id: z.string().regex(/^[\da-f]{16}$/), count: z.coerce.number().int().positive() });

export const dismissGroup = action("workspace:manage", seen, dismissUnread);
