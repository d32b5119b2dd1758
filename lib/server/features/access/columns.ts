import { and, eq, isNull, type SQL } from "drizzle-orm";
import { members } from "@/db/schema/access";
import { workspaces } from "@/db/schema/workspaces";

/** Selects a `Workspace`. */
export const WORKSPACE = {
  id: workspaces.id,
  name: workspaces.name,
  logId: workspaces.logId,
  sample: workspaces.sample,
};

/** The member has accepted their invitation, and has not been disabled since. */
export const hasAccess: SQL | undefined = and(eq(members.joined, true), isNull(members.disabledAt));
