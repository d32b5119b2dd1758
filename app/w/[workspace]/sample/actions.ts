"use server";

import { z } from "zod";
import { action } from "@/app/action";
import { redirect } from "@/app/redirect";
import { openSample } from "@/lib/server/features/sample";

export const exploreSample = action("workspace:manage", z.object({}), async (caller) => {
  redirect({ workspace: await openSample(caller, caller.id) }, "/");
});
