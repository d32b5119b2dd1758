import { storeOf } from "@/db/store";
import type { OperatorCaller } from "@/lib/server/platform/caller";
import { logger } from "@/lib/server/platform/logger";
import { findApp, tokensOf } from "./app";
import { mayListen, type Socket, sockets } from "./socket-state";

/** Opens, replaces or closes this node's socket for a workspace, so that it has the tokens that are stored now. */
export async function followApp({ workspace }: OperatorCaller, stopping: AbortSignal): Promise<void> {
  const stored = await findApp(storeOf(workspace));
  const app = stored && (await mayListen(workspace)) ? stored : undefined;
  const present = sockets.get(workspace.logId);
  if (app && present?.sealed.equals(app.sealed)) return;
  if (present) void close(present);
  sockets.delete(workspace.logId);
  if (!app) return;

  const { appToken, botToken } = tokensOf(workspace, app);
  const { listen } = await import("./socket-client");
  const closer = new AbortController();
  const socket: Socket = { sealed: app.sealed, closer, status: { state: "connecting" } };
  socket.ended = listen({ workspace, botToken, stopping }, appToken, closer.signal, (status) => {
    socket.status = status;
  }).catch((err) => logger.error({ err, workspace: workspace.name }, "listening to Slack failed"));
  sockets.set(workspace.logId, socket);
}

async function close({ closer, ended }: Socket): Promise<void> {
  closer.abort();
  await ended;
}

export async function socketsClosed(): Promise<void> {
  const all = [...sockets.values()];
  sockets.clear();
  await Promise.all(all.map(close));
}
