"use server";

import { redirect } from "next/navigation";
import { z } from "zod";
import { action } from "@/app/action";
import { chooseWorkspace } from "@/app/session";
import { openSample } from "@/lib/server/features/sample";

export const exploreSample = action("workspace:manage", z.object({}), async (caller) => {
  await chooseWorkspace((await openSample(caller, caller.id)).name);
  redirect("/");
});
