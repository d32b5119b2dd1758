"use server";

import { z } from "zod";
import { action } from "@/app/action";
import { knownNames, PauseRequest, pause, resume } from "@/lib/server/features/pauses/pauses";

// A form also sends fields of Next's own.
export const startPause = action("tools:pause", z.object(PauseRequest.shape), (caller, request) =>
  pause(caller, request),
);

export const resumePause = action(
  "tools:pause",
  z.object({ id: z.string(), reason: z.string().max(4000).optional() }),
  (caller, { id, reason }) => resume(caller, id, reason),
);

export const namesToPause = action("tools:pause", z.object({}), knownNames, { refreshes: false });
