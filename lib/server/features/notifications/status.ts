import { sql } from "@/db/client";
import { isForbidden } from "@/lib/domain/notifications/destination";
import { change } from "@/lib/server/core/write/change";
import { authorize, type Caller, operator } from "@/lib/server/platform/caller";
import { Refusal } from "@/lib/server/platform/errors";
import { stopping } from "@/lib/server/platform/stopping";
import { claim, deliver } from "./deliver";
import { logDestination, ownDestination } from "./destinations";
import { outboundSettings } from "./settings";
import { type Delivery, type Destination, enqueue, forbiddenRegions } from "./store";

type Shown = "id" | "channel" | "name" | "region" | "topics" | "fields" | "approverGroup" | "recipients" | "host";

export interface DestinationView extends Pick<Destination, Shown> {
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
  canMail: boolean;
}

const RECENT = 30;

export async function notificationStatus(caller: Caller): Promise<NotificationStatus> {
  authorize(caller, "workspace:manage");
  const { workspace } = caller;
  const [rows, deliveries, forbidden] = await Promise.all([
    sql()<(Omit<DestinationView, "health"> & { stopped: boolean })[]>`
      select d.id, channel, name, region, topics, fields, approver_group, recipients, host, stopped_at is not null as stopped,
        t.troubled, t.problem, case when 'log' = any(topics) then h.size - streamed_to end as behind
      from destinations d join log_heads h using (workspace_id), lateral (
        select count(*) as troubled, (array_agg(problem order by created_at desc))[1] as problem from deliveries
        where destination_id = d.id and status in ('pending', 'failed') and problem is not null and type <> 'destination.tested'
      ) t
      where d.workspace_id = ${workspace.id} and removed_at is null order by created_at, d.id`,
    sql()<DeliveryView[]>`
      select l.id, type, recipient, status, tries, due_at, problem, l.created_at, d.name as destination
      from deliveries l join destinations d on d.id = l.destination_id
      where l.workspace_id = ${workspace.id} order by l.created_at desc, seq desc limit ${RECENT}`,
    forbiddenRegions(workspace),
  ]);
  const destinations = rows.map(({ stopped, ...row }): DestinationView => {
    if (isForbidden(row.region, forbidden)) return { ...row, health: "forbidden" };
    if (stopped) return { ...row, health: "stopped" };
    return { ...row, health: row.troubled > 0 ? "failing" : "working" };
  });
  return { destinations, deliveries, forbidden, canMail: Boolean(outboundSettings().mail) };
}

/** Sends a test message now, and refuses with the reason if it did not arrive. E-mail goes to the one who asks. */
export async function testDestination(caller: Caller, id: string): Promise<void> {
  authorize(caller, "workspace:manage");
  const destination = await ownDestination(sql(), caller, id);
  const own = caller.kind === "person" ? caller.email : null;
  const recipient = destination.channel === "email" ? (destination.recipients[0] ?? own) : null;
  const [queued] = await enqueue(sql(), destination, [{ type: "destination.tested", seq: 0, recipient }]);
  const delivery = await claim(destination, queued);
  const problem = delivery && (await deliver(operator(caller.workspace, "system"), destination, delivery, stopping()));
  if (problem) throw new Refusal(409, "not_delivered", problem);
}

/** Tries again, now, whatever is waiting or was given up, and restarts a destination that had answered 410. */
export async function retryDestination(caller: Caller, id: string): Promise<void> {
  authorize(caller, "workspace:manage");
  await change(caller, async (book) => {
    const destination = await ownDestination(book.tx, caller, id);
    await book.tx`update destinations set stopped_at = null where id = ${destination.id}`;
    await book.tx`
      update deliveries set status = 'pending', due_at = now()
      where destination_id = ${destination.id} and status in ('pending', 'failed') and problem is not null
        and type <> 'destination.tested'`;
    if (destination.stoppedAt) logDestination(book, caller, "restarted", destination);
  });
}
