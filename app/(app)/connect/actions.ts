"use server";

import { z } from "zod";
import { action } from "@/app/action";
import { createKey } from "@/lib/server/features/access/credentials";

export const makeAgentKey = action("workspace:manage", z.object({}), async (caller) => {
  const { key } = await createKey(caller, { can: ["gate", "record"], name: "Made on the Connect page" });
  return key;
});
