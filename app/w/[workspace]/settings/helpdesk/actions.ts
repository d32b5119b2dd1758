"use server";

import { z } from "zod";
import { action } from "@/app/action";
import { LONGEST_PATTERN } from "@/lib/domain/ticket-link";
import { setTicketPattern } from "@/lib/server/features/helpdesk/ticket-pattern";
import { BasedOn } from "@/lib/server/platform/versions";

export const saveTicketPattern = action(
  "workspace:manage",
  BasedOn.extend({ pattern: z.string().max(LONGEST_PATTERN).default("") }),
  (caller, { pattern, basedOn }) => setTicketPattern(caller, pattern, basedOn),
);
