"use server";

import { z } from "zod";
import { action } from "@/app/action";
import { prepareExport } from "@/lib/server/features/proof/export";
import { verifyLog } from "@/lib/server/features/proof/verify";

const text = z.string().optional();

export const startExport = action(
  "log:export",
  z.object({ trace: text, from: text, to: text, reason: text }),
  async (caller, { reason, ...scope }) => {
    const { seq, data } = await prepareExport(caller, { scope, reason });
    return { href: `/audit/exports/${seq}`, events: data.events };
  },
  { refreshes: false },
);

export const verifyNow = action("audit:read", z.object({}), async (caller) => (await verifyLog(caller)).ok);
