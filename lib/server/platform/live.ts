import { sql } from "@/db/client";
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

async function poll(): Promise<void> {
  live.polling = live.watches.size > 0;
  if (!live.polling) return;
  try {
    const heads = await sql()<{ workspaceId: number; size: number }[]>`
      select workspace_id, size from log_heads where workspace_id = any(${[...live.watches.keys()]})`;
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
