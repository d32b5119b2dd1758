import { settingsOf } from "@/lib/server/core/log/settings";
import type { Workspace } from "@/lib/server/platform/caller";
import { shared } from "@/lib/shared";
import type { SlackApp } from "./app";

// Apart from the sockets themselves, so that pages can read it and bundle none of their code.

/** Whether clicks reach this node, and if not, why. */
export type SocketState = { state: "connecting" | "listening" } | { state: "failing"; problem: string };

export interface Socket {
  /** The tokens that it was opened with, as they are stored. */
  sealed: Buffer;
  status: SocketState;
  closer: AbortController;
  ended?: Promise<void>;
}

/** This node's sockets, by their workspaces' logs. */
export const sockets = shared("slack sockets", () => new Map<string, Socket>());

/** A backup that is restored for practice would otherwise take its share of the real install's clicks. */
export const mayListen = async (workspace: Workspace): Promise<boolean> =>
  (await settingsOf(workspace)).values.gate_closed !== true;

export async function socketState(workspace: Workspace, { sealed }: SlackApp): Promise<SocketState> {
  if (!(await mayListen(workspace))) return { state: "failing", problem: "The gate is closed after a restore." };
  const socket = sockets.get(workspace.logId);
  return socket?.sealed.equals(sealed) ? socket.status : { state: "connecting" };
}
