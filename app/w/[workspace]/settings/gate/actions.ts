"use server";

import { z } from "zod";
import { action } from "@/app/action";
import { openGate } from "@/lib/server/runtime/backup/closed-gate";

export const openGateAction = action(
  "workspace:manage",
  z.object({ reason: z.string().max(2000) }),
  (caller, { reason }) => openGate(caller, reason),
);
