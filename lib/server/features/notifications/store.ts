import { and, eq, isNull, type SQL, sql } from "drizzle-orm";
import type { PgUpdateSetSource } from "drizzle-orm/pg-core";
import { query } from "@/db/queries";
import { deliveries, destinations } from "@/db/schema/notifications";
import type { Store } from "@/db/store";
import type { LoggedEvent } from "@/lib/domain/envelope";
import type { NoticeType } from "@/lib/domain/notifications/notice";
import { openEvidence, sealEvidence } from "@/lib/server/core/log/evidence";
import { eventsAfter } from "@/lib/server/core/log/read";
import { settingsOf } from "@/lib/server/core/log/settings";
import type { Workspace } from "@/lib/server/platform/caller";
import { newId } from "@/lib/server/platform/keys";

export type Destination = typeof destinations.$inferSelect;
export type Delivery = typeof deliveries.$inferSelect;

export type NewDelivery = Pick<Delivery, "type" | "seq"> &
  Partial<Pick<Delivery, "count" | "actionKeys" | "findingKeys" | "recipient" | "amends">>;

/** Any delivery but one that amends an earlier message. */
export type NoticeDelivery = Delivery & { type: NoticeType };

export const carriesNotice = (delivery: Delivery): delivery is NoticeDelivery => delivery.amends === null;

/** There is no longer anything to send, and why. */
export interface Skip {
  skip: string;
}

export interface Failure {
  /** Shown to admins, so it holds no secret and nothing that the receiver wrote. */
  problem: string;
  /** Trying again would not help. */
  final?: boolean;
  /** The receiver asked for nothing more to be sent. */
  gone?: boolean;
  retryAfterS?: number;
}

export const TIMEOUT_MS = 15_000;

/** A Slack URL is itself the secret, and a webhook's may hold one. */
export interface Target {
  url: string;
  secret?: string;
}

export const sealTarget = (workspace: Workspace, target: Target): Buffer =>
  sealEvidence(workspace, JSON.stringify(target));

export const openTarget = (workspace: Workspace, { sealed }: Destination): Target =>
  JSON.parse(openEvidence(workspace, sealed ?? Buffer.of())) as Target;

export const destinationsOf = (store: Store, which?: SQL): Promise<Destination[]> =>
  store
    .select()
    .from(destinations)
    .where(and(isNull(destinations.removedAt), which))
    .orderBy(destinations.createdAt, destinations.id);

export async function updateDestination(
  store: Store,
  id: string,
  values: PgUpdateSetSource<typeof destinations>,
): Promise<void> {
  await store.update(destinations).set(values).where(eq(destinations.id, id));
}

export async function updateDelivery(
  store: Store,
  id: string,
  values: PgUpdateSetSource<typeof deliveries>,
): Promise<void> {
  await store.update(deliveries).set(values).where(eq(deliveries.id, id));
}

// These conditions are written out, not sent as values, so that a prepared statement can use the partial indexes.

export const pendingAt = (destinationId: string): SQL | undefined =>
  and(eq(deliveries.destinationId, destinationId), sql`${deliveries.status} = 'pending'`);

/** True of a message that awaits another try, or was given up. */
export const isTroubled: SQL = sql`${deliveries.status} in ('pending', 'failed') and ${deliveries.problem} is not null and ${deliveries.type} <> 'destination.tested'`;

export async function eventAt(workspace: Workspace, seq: number): Promise<LoggedEvent> {
  const [event] = await eventsAfter(workspace, seq - 1, 1);
  if (!event) throw new Error(`The log has no event ${seq}.`);
  return event;
}

export const FORBIDDEN_REGIONS = "forbidden_regions";

export const forbiddenRegions = async (workspace: Workspace): Promise<string[]> =>
  ((await settingsOf(workspace)).values[FORBIDDEN_REGIONS] as string[] | undefined) ?? [];

const ROWS_AT_ONCE = 100;

export async function enqueue(store: Store, destination: Destination, all: readonly NewDelivery[]): Promise<string[]> {
  const pause = query
    .select({ end: destinations.pausedUntil })
    .from(destinations)
    .where(eq(destinations.id, destination.id));
  const rows = all.map((one) => ({
    id: newId("msg"),
    destinationId: destination.id,
    count: 1,
    actionKeys: [],
    findingKeys: [],
    dueAt: one.type === "destination.tested" ? undefined : sql`greatest(now(), ${pause})`,
    ...one,
  }));
  for (let from = 0; from < rows.length; from += ROWS_AT_ONCE) {
    await store.insert(deliveries).values(rows.slice(from, from + ROWS_AT_ONCE));
  }
  return rows.map(({ id }) => id);
}
