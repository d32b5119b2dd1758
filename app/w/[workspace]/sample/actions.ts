"use server";

import { cookies } from "next/headers";
import { z } from "zod";
import { action } from "@/app/action";
import { redirect } from "@/app/redirect";
import { LAST_WORKSPACE_COOKIE, lastWorkspaceOptions } from "@/lib/server/features/access/headers";
import { openSample } from "@/lib/server/features/sample";

export const exploreSample = action("workspace:manage", z.object({}), async (caller) => {
  const workspace = await openSample(caller, caller.id);
  // The browser gets there without loading a page, which is what would otherwise remember it.
  (await cookies()).set(LAST_WORKSPACE_COOKIE, workspace.name, lastWorkspaceOptions());
  redirect({ workspace }, "/");
});
