import { hash } from "node:crypto";
import { and, desc, eq, gt, notInArray, sql } from "drizzle-orm";
import { excluded, query } from "@/db/queries";
import { unreadInput, type Way } from "@/db/schema/unread";
import { storeOf } from "@/db/store";
import { type Time, timeAt } from "@/lib/domain/envelope";
import { authorize, type Caller } from "@/lib/server/platform/caller";
import { logger } from "@/lib/server/platform/logger";
import { exampleOf } from "@/lib/sources/example";
import type { Unread } from "@/lib/sources/values";
import type { Json, Rejection } from "@/sdk/src/contract";
import { redactText } from "@/sdk/src/redact/index";

export interface UnreadGroup {
  id: string;
  way: Way;
  message: string;
  example?: string;
  count: number;
  lastAt: Time;
}

/** A workspace keeps the causes that it met last. */
const MOST_GROUPS = 20;
const LONGEST_MESSAGE = 400;

export const withExamples = (rejected: readonly Rejection[], events: readonly unknown[]): (Rejection & Unread)[] =>
  rejected.map((rejection) => ({ ...rejection, example: exampleOf((events[rejection.index] ?? null) as Json) }));

/** Messages that differ only in a number, such as a character's place, have one cause. */
function groupsOf(way: Way, problems: readonly Unread[]): (typeof unreadInput.$inferInsert)[] {
  const groups = new Map<string, Unread & { count: number }>();
  for (const problem of problems) {
    const id = hash("sha256", [way, problem.message.replace(/\d+/g, ""), problem.example].join("\n")).slice(0, 16);
    const group = groups.get(id) ?? { ...problem, count: 0 };
    group.count += 1;
    groups.set(id, group);
  }
  const commonest = [...groups].sort(([, a], [, b]) => b.count - a.count).slice(0, MOST_GROUPS);
  // In one order, so that two requests never lock the same rows against each other.
  return commonest
    .sort(([a], [b]) => a.localeCompare(b))
    .map(([id, { message, example, count }]) => {
      return {
        id,
        way,
        message: redactText(message).shown.slice(0, LONGEST_MESSAGE),
        example,
        count,
        lastAt: new Date(),
      };
    });
}

/** Counts for the Connect page. The sender is told too, so a failure here must not fail what was stored. */
export async function noteUnread({ workspace }: Caller, way: Way, problems: readonly Unread[]): Promise<void> {
  if (problems.length === 0) return;
  const store = storeOf(workspace);
  const { id, count, lastAt } = unreadInput;
  try {
    await store
      .insert(unreadInput)
      .values(groupsOf(way, problems))
      .onConflictDoUpdate({
        target: [unreadInput.workspaceId, id],
        set: { count: sql`${count} + ${excluded(count)}`, lastAt: excluded(lastAt) },
      });
    const kept = query.select({ id }).from(unreadInput).orderBy(desc(lastAt), desc(count)).limit(MOST_GROUPS);
    await store.delete(unreadInput).where(notInArray(id, kept));
  } catch (error) {
    logger.warn({ err: error }, "could not count input that was left out");
  }
}

/** The latest first. */
export async function unreadGroups(caller: Caller): Promise<UnreadGroup[]> {
  authorize(caller, "log:read");
  const rows = await storeOf(caller.workspace)
    .select()
    .from(unreadInput)
    .orderBy(desc(unreadInput.lastAt), desc(unreadInput.count));
  return rows.map(({ id, way, message, example, count, lastAt }) => {
    return { id, way, message, example: example ?? undefined, count, lastAt: timeAt(lastAt) };
  });
}

/** Only what was seen is dismissed: what has come since stays. */
export async function dismissUnread(caller: Caller, seen: Pick<UnreadGroup, "id" | "count">): Promise<void> {
  authorize(caller, "workspace:manage");
  const store = storeOf(caller.workspace);
  const { id, count } = unreadInput;
  const [gone] = await store
    .delete(unreadInput)
    .where(and(eq(id, seen.id), eq(count, seen.count)))
    .returning({ id });
  if (!gone)
    await store
      .update(unreadInput)
      .set({ count: sql`${count} - ${seen.count}` })
      .where(and(eq(id, seen.id), gt(count, seen.count)));
}
