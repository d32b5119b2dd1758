import { logHeads } from "@/db/schema/log";
import { storeOf } from "@/db/store";
import type { OperatorCaller } from "@/lib/server/platform/caller";
import { logger } from "@/lib/server/platform/logger";
import { shared } from "@/lib/shared";
import { drain } from "./deliver";
import { escalateDue } from "./escalate";
import { planFromLog } from "./plan";
import { planFindings } from "./plan-findings";
import { destinationsOf } from "./store";

/** The destinations that this node is sending to now. */
const lanes = shared("notification lanes", () => new Map<string, Promise<void>>());

export const sendsSettled = (): Promise<unknown> => Promise.all(lanes.values());

function lane(caller: OperatorCaller, id: string, stopping: AbortSignal): Promise<void> {
  const running =
    lanes.get(id) ??
    drain(caller, id, stopping)
      .catch((err) => {
        if (!stopping.aborted) logger.error({ err, destination: id }, "sending notifications failed");
      })
      .finally(() => lanes.delete(id));
  lanes.set(id, running);
  return running;
}

/**
 * Queues what the log has gained, and starts sending. It does not wait for `sent`, so that a slow receiver holds up no
 * other destination and no other workspace.
 */
export async function notify(caller: OperatorCaller, stopping: AbortSignal): Promise<{ sent: Promise<unknown> }> {
  const store = storeOf(caller.workspace);
  const destinations = await destinationsOf(store);
  if (destinations.length === 0) return { sent: Promise.resolve() };
  await escalateDue(caller);
  const [{ size } = { size: 0 }] = await store.select({ size: logHeads.size }).from(logHeads);
  for (const destination of destinations) {
    await planFromLog(caller, destination, destinations, size);
    await planFindings(caller.workspace, destination, size);
  }
  return { sent: Promise.all(destinations.map(({ id }) => lane(caller, id, stopping))) };
}
