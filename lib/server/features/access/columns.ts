import { and, eq, isNull, type SQL } from "drizzle-orm";
import { members } from "@/db/schema/access";

/** The member has accepted their invitation, and has not been disabled since. */
export const hasAccess: SQL | undefined = and(eq(members.joined, true), isNull(members.disabledAt));
