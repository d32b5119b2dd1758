import { anyOf, compiled, type Given, query } from "@/db/queries";
import { logHeads } from "@/db/schema/log";
import { everyWorkspace, installStore } from "@/db/store";
import { shared } from "@/lib/shared";
import type { Workspace } from "./caller";
import { logger } from "./logger";

/** Other nodes' commits are noticed by polling, because LISTEN does not work through a transaction pooler. */
const POLL_MS = 250;

interface Watch {
  size: number;
  listeners: Set<(size: number) => void>;
}

const live = shared<{ watches: Map<number, Watch>; polling: boolean }>("live", () => ({
  watches: new Map(),
  polling: false,
}));

export function announce(workspaceId: number, size: number): void {
  const watch = live.watches.get(workspaceId);
  if (!watch || size <= watch.size) return;
  watch.size = size;
  for (const listener of watch.listeners) listener(size);
}

const findSizes = compiled((given: Given<{ ids: number[] }>) =>
  query
    .select({ workspaceId: logHeads.workspaceId, size: logHeads.size })
    .from(everyWorkspace(logHeads))
    .where(anyOf(logHeads.workspaceId, given.ids)),
);

async function poll(): Promise<void> {
  live.polling = live.watches.size > 0;
  if (!live.polling) return;
  try {
    const heads = await findSizes(installStore(), { ids: [...live.watches.keys()] });
    for (const { workspaceId, size } of heads) announce(workspaceId, size);
  } catch (error) {
    logger.debug({ err: error }, "could not poll for new events");
  }
  setTimeout(poll, POLL_MS).unref();
}

/** Calls `listener` with the log's size when it has grown, on any node, and maybe once at first. Returns how to stop. */
export function onAppend(workspace: Workspace, listener: (size: number) => void): () => void {
  const watch = live.watches.get(workspace.id) ?? { size: 0, listeners: new Set() };
  live.watches.set(workspace.id, watch);
  watch.listeners.add(listener);
  if (!live.polling) void poll();
  return () => {
    if (watch.listeners.delete(listener) && watch.listeners.size === 0) live.watches.delete(workspace.id);
  };
}
