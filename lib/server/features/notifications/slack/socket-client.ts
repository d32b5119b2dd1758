import { setTimeout as sleep } from "node:timers/promises";
import { SocketModeClient } from "@slack/socket-mode";
import { logger } from "@/lib/server/platform/logger";
import { TIMEOUT_MS } from "../store";
import { type Acknowledge, answerInteraction, type Listener } from "./interactions";
import type { SocketState } from "./socket-state";
import { clientOptions, failureOf, type SlackFailure, silent } from "./web-client";

// Import this file only lazily, so that an install without Slack never loads its library.

const LONGEST_PAUSE_S = 60;

/**
 * One connection, until it ends. The library's own reconnecting is off: when that gives up, as it does while the
 * network is down, it rejects a promise that nobody can catch, and the process would end.
 */
async function connectOnce(
  appToken: string,
  closing: AbortSignal,
  onOpen: () => void,
  onEnvelope: (envelope: { body: unknown; ack: Acknowledge }) => void,
): Promise<SlackFailure | undefined> {
  const options = { appToken, autoReconnectEnabled: false, logger: silent, clientOptions: clientOptions(closing) };
  const client = new SocketModeClient(options).on("slack_event", onEnvelope);
  const ended = new Promise((resolve) => client.once("disconnected", resolve));
  const close = (): void => void client.disconnect();
  const noHello = setTimeout(close, 2 * TIMEOUT_MS);
  closing.addEventListener("abort", close);
  try {
    await client.start();
    clearTimeout(noHello);
    onOpen();
    await ended;
    return undefined;
  } catch (error) {
    return failureOf(error);
  } finally {
    clearTimeout(noHello);
    closing.removeEventListener("abort", close);
  }
}

/** Keeps a socket open until `closing`, and resolves once the interactions that it took have been answered. */
export async function listen(
  listener: Listener,
  appToken: string,
  closing: AbortSignal,
  report: (state: SocketState) => void,
): Promise<void> {
  const workspace = listener.workspace.name;
  const answering = new Set<Promise<void>>();
  function take({ body, ack }: { body: unknown; ack: Acknowledge }): void {
    const answer = answerInteraction(listener, body, ack)
      .catch((err) => logger.warn({ err, workspace }, "a dialog in Slack could not be shown"))
      .finally(() => answering.delete(answer));
    answering.add(answer);
  }

  for (let shortLives = 0; !closing.aborted; ) {
    const began = Date.now();
    const failure = await connectOnce(appToken, closing, () => report({ state: "listening" }), take);
    if (closing.aborted) break;
    report(failure ? { state: "failing", problem: failure.problem } : { state: "connecting" });
    if (failure) logger.warn({ workspace, problem: failure.problem }, "no socket to Slack");
    // Slack renews a socket every few hours, and that needs no pause. One that keeps ending does.
    shortLives = Date.now() - began > LONGEST_PAUSE_S * 1000 ? 0 : shortLives + 1;
    const pauseS = Math.max(Math.min((2 ** shortLives - 1) / 4, LONGEST_PAUSE_S), failure?.retryAfterS ?? 0);
    await sleep(pauseS * 1000, undefined, { signal: closing }).catch(() => {});
  }
  await Promise.all(answering);
}
