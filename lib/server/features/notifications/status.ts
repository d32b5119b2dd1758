import { and, count, desc, eq, sql } from "drizzle-orm";
import { logHeads } from "@/db/schema/log";
import { deliveries, destinations } from "@/db/schema/notifications";
import { inTransaction, storeOf } from "@/db/store";
import { isMail } from "@/lib/domain/notifications/channels";
import { isForbidden } from "@/lib/domain/notifications/destination";
import { change } from "@/lib/server/core/write/change";
import { authorize, type Caller, operator } from "@/lib/server/platform/caller";
import { Refusal } from "@/lib/server/platform/errors";
import { stopping } from "@/lib/server/platform/stopping";
import { versionOf } from "@/lib/server/platform/versions";
import { claim, deliver } from "./deliver";
import { logDestination, ownDestination, versionOfDestination } from "./destinations";
import { outboundSettings } from "./settings";
import {
  type Delivery,
  type Destination,
  destinationsOf,
  enqueue,
  forbiddenRegions,
  isTroubled,
  updateDestination,
} from "./store";

type Shown = "id" | "channel" | "name" | "region" | "topics" | "fields" | "approverGroup" | "recipients" | "host";

export interface DestinationView extends Pick<Destination, Shown> {
  version: string;
  health: "working" | "failing" | "stopped" | "forbidden";
  /** Deliveries that await another try or were given up, and what last went wrong. */
  troubled: number;
  problem: string | null;
  /** Events that the stream has yet to take up. */
  behind: number | null;
}

export type DeliveryView = Pick<
  Delivery,
  "id" | "type" | "recipient" | "status" | "tries" | "dueAt" | "problem" | "createdAt"
> & {
  destination: string;
};

export interface NotificationStatus {
  destinations: DestinationView[];
  deliveries: DeliveryView[];
  forbidden: string[];
  forbiddenVersion: string;
  canMail: boolean;
}

const RECENT = 30;

function healthOf(
  { region, stoppedAt }: Destination,
  forbidden: string[],
  troubled: number,
): DestinationView["health"] {
  if (isForbidden(region, forbidden)) return "forbidden";
  if (stoppedAt) return "stopped";
  return troubled > 0 ? "failing" : "working";
}

export async function notificationStatus(caller: Caller): Promise<NotificationStatus> {
  authorize(caller, "workspace:manage");
  const store = storeOf(caller.workspace);
  const { id, type, recipient, status, tries, dueAt, problem, createdAt, destinationId } = deliveries;
  const [all, [head], troubles, recent, forbidden] = await Promise.all([
    destinationsOf(store),
    store.select({ size: logHeads.size }).from(logHeads),
    store
      .select({
        destinationId,
        count: count(),
        problem: sql`(array_agg(${problem} order by ${createdAt} desc))[1]`.mapWith(problem),
      })
      .from(deliveries)
      .where(isTroubled)
      .groupBy(destinationId),
    store
      .select({ id, type, recipient, status, tries, dueAt, problem, createdAt, destination: destinations.name })
      .from(deliveries)
      .innerJoin(destinations, eq(destinations.id, destinationId))
      .orderBy(desc(createdAt), desc(deliveries.seq))
      .limit(RECENT),
    forbiddenRegions(caller.workspace),
  ]);
  const views = all.map((destination): DestinationView => {
    const { id, channel, name, region, topics, fields, approverGroup, recipients, host, streamedTo } = destination;
    const trouble = troubles.find((one) => one.destinationId === id);
    const troubled = trouble?.count ?? 0;
    return {
      ...{ id, channel, name, region, topics, fields, approverGroup, recipients, host },
      version: versionOfDestination(destination),
      health: healthOf(destination, forbidden, troubled),
      troubled,
      problem: trouble?.problem ?? null,
      behind: head && streamedTo !== null && topics.includes("log") ? head.size - streamedTo : null,
    };
  });
  const canMail = Boolean(outboundSettings().mail);
  return { destinations: views, deliveries: recent, forbidden, forbiddenVersion: versionOf(forbidden), canMail };
}

/** Sends a test message now, and refuses with the reason if it did not arrive. E-mail goes to the one who asks. */
export async function testDestination(caller: Caller, id: string): Promise<void> {
  authorize(caller, "workspace:manage");
  const store = storeOf(caller.workspace);
  const destination = await ownDestination(store, id);
  const own = caller.kind === "person" ? caller.email : null;
  const recipient = isMail(destination.channel) ? (destination.recipients[0] ?? own) : null;
  // In one commit, or the background job could take it first, and its result would not be known here.
  const delivery = await inTransaction(caller.workspace, async (inside) => {
    const [queued] = await enqueue(inside, destination, [{ type: "destination.tested", seq: 0, recipient }]);
    return claim(inside, destination, queued);
  });
  const problem = delivery
    ? await deliver(operator(caller.workspace, "system"), destination, delivery, stopping())
    : "The test was not sent. Try again.";
  if (problem) throw new Refusal(409, "not_delivered", problem);
}

/** Tries again, now, whatever is waiting or was given up, and restarts a destination that had answered 410. */
export async function retryDestination(caller: Caller, id: string): Promise<void> {
  authorize(caller, "workspace:manage");
  await change(caller, async (book) => {
    const destination = await ownDestination(book.store, id);
    await updateDestination(book.store, destination.id, { stoppedAt: null, pausedUntil: null });
    await book.store
      .update(deliveries)
      .set({ status: "pending", dueAt: sql`now()` })
      .where(and(eq(deliveries.destinationId, destination.id), isTroubled));
    if (destination.stoppedAt) logDestination(book, caller, "restarted", destination);
  });
}
