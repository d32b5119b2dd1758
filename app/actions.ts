"use server";

import { redirect } from "next/navigation";
import { z } from "zod";
import { notFound } from "@/lib/server/errors";
import { action } from "./action";
import { chooseWorkspace, signedIn } from "./session";

export const switchWorkspace = action("log:read", z.object({ name: z.string() }), async (_caller, { name }) => {
  if (!(await signedIn())?.callers.some(({ workspace }) => workspace.name === name)) throw notFound("workspace");
  await chooseWorkspace(name);
  redirect("/");
});
