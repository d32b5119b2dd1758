import { and, ne } from "drizzle-orm";
import { anyOf, compiled, type Given, query } from "@/db/queries";
import { actions } from "@/db/schema/read";
import { byKey, storeOf } from "@/db/store";
import type { Key } from "@/lib/domain/envelope";
import { dueAt } from "@/lib/domain/gate/next";
import { toActionReply } from "@/lib/domain/gate/reply";
import type { Caller, Workspace } from "@/lib/server/platform/caller";
import { currentTime } from "@/lib/server/platform/clock";
import { notFound } from "@/lib/server/platform/errors";
import { keysOf } from "@/lib/server/platform/keys";
import { onAppend } from "@/lib/server/platform/live";
import { shared } from "@/lib/shared";
import type { ActionReply } from "@/sdk/src/contract";
import { loadActions } from "../log/read";
import { rule } from "./rule";

/** Records whatever deadlines the action has passed. */
export const applyDeadlines = (caller: Caller, key: Key): Promise<ActionReply> =>
  rule(caller, () => ({ key, command: () => ({ type: "look", key }) }));

async function currentReply(caller: Caller, key: Key): Promise<ActionReply> {
  const [loaded] = await loadActions(caller, [key]);
  if (!loaded) throw notFound("action");
  const [now, due] = [currentTime(), dueAt(loaded.action)];
  return due !== undefined && due <= now ? applyDeadlines(caller, key) : toActionReply(loaded, now);
}

interface Room {
  waiters: Map<() => void, Key>;
  stop(): void;
  looking: boolean;
  again: boolean;
}

const rooms = shared("waiting rooms", () => new Map<number, Room>());

/** The least time between two looks, so that a busy log costs its waiters a few queries a second in all. */
const LOOK_EVERY_MS = 50;

const findDecided = compiled((given: Given<{ keys: Key[] }>) =>
  query
    .select({ key: actions.key })
    .from(byKey(actions))
    .where(and(anyOf(actions.key, given.keys), ne(actions.state, "awaiting_approval"))),
);

async function look(workspace: Workspace, room: Room): Promise<void> {
  room.again = room.looking;
  if (room.looking) return;
  room.looking = true;
  const decided = await findDecided(storeOf(workspace), { keys: [...room.waiters.values()] }).catch(() => []);
  const keys = new Set(decided.map(({ key }) => key));
  for (const [wake, key] of room.waiters) if (keys.has(key)) wake();
  setTimeout(() => {
    room.looking = false;
    if (room.again && room.waiters.size > 0) void look(workspace, room);
  }, LOOK_EVERY_MS);
}

function decision(workspace: Workspace, key: Key, ms: number, signals: AbortSignal[]): Promise<void> {
  const room: Room = rooms.get(workspace.id) ?? {
    waiters: new Map(),
    stop: onAppend(workspace, () => void look(workspace, room)),
    looking: false,
    again: false,
  };
  rooms.set(workspace.id, room);
  return new Promise((resolve) => {
    const timer = setTimeout(wake, ms);
    function wake(): void {
      clearTimeout(timer);
      for (const signal of signals) signal.removeEventListener("abort", wake);
      if (room.waiters.delete(wake) && room.waiters.size === 0) {
        room.stop();
        rooms.delete(workspace.id);
      }
      resolve();
    }
    for (const signal of signals) signal.addEventListener("abort", wake);
    room.waiters.set(wake, key);
    // The decision may have come between the caller's read and now.
    void look(workspace, room);
  });
}

/** The action now, or as soon as it no longer awaits approval. Any of `signals` ends the wait early. */
export async function getAction(
  caller: Caller,
  actionId: string,
  { waitSeconds = 0, signals = [] }: { waitSeconds?: number; signals?: AbortSignal[] } = {},
): Promise<ActionReply> {
  const key = keysOf(caller.workspace).id(actionId);
  const reply = await currentReply(caller, key);
  if (reply.state !== "awaiting_approval" || waitSeconds <= 0 || signals.some(({ aborted }) => aborted)) return reply;
  const untilExpiry =
    reply.gated && reply.expires_at ? Date.parse(reply.expires_at) - Date.now() + 5 : Number.POSITIVE_INFINITY;
  await decision(caller.workspace, key, Math.min(waitSeconds * 1000, untilExpiry), signals);
  return currentReply(caller, key);
}
