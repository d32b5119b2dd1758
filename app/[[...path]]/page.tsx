import { notFound } from "next/navigation";
import { inWorkspace } from "@/lib/workspace-path";
import { redirect } from "../redirect";
import { requestedPath, toSignIn, usualMembership } from "../session";

/** An address that names no workspace opens in the one that this browser opened last. */
export default async function BarePath(): Promise<never> {
  const caller = (await usualMembership()) ?? (await toSignIn());
  const path = await requestedPath();
  if (inWorkspace(caller.workspace.name, path) === path) notFound();
  redirect(caller, path);
}
