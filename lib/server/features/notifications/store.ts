import { type Sql, sql } from "@/db/client";
import type { deliveries, destinations } from "@/db/schema/notifications";
import { openEvidence, sealEvidence } from "@/lib/server/core/log/evidence";
import { settingsOf } from "@/lib/server/core/log/settings";
import type { Workspace } from "@/lib/server/platform/caller";
import { newId } from "@/lib/server/platform/keys";

export type Destination = typeof destinations.$inferSelect;
export type Delivery = typeof deliveries.$inferSelect;

export type NewDelivery = Pick<Delivery, "type" | "seq"> &
  Partial<Pick<Delivery, "count" | "actionKeys" | "findingKeys" | "recipient">>;

/** A Slack URL is itself the secret, and a webhook's may hold one. */
export interface Target {
  url: string;
  secret?: string;
}

export const sealTarget = (workspace: Workspace, target: Target): Buffer =>
  sealEvidence(workspace, JSON.stringify(target));

export const openTarget = (workspace: Workspace, { sealed }: Destination): Target =>
  JSON.parse(openEvidence(workspace, sealed ?? Buffer.of())) as Target;

export const destinationsOf = (workspace: Workspace): Promise<Destination[]> => sql()<Destination[]>`
  select * from destinations where workspace_id = ${workspace.id} and removed_at is null order by created_at, id`;

export const FORBIDDEN_REGIONS = "forbidden_regions";

export const forbiddenRegions = async (workspace: Workspace): Promise<string[]> =>
  ((await settingsOf(workspace)).values[FORBIDDEN_REGIONS] as string[] | undefined) ?? [];

export async function enqueue(tx: Sql, destination: Destination, all: readonly NewDelivery[]): Promise<string[]> {
  const ids = all.map(() => newId("msg"));
  await Promise.all(
    all.map(
      ({ type, seq, count = 1, actionKeys = [], findingKeys = [], recipient = null }, place) => tx`
        insert into deliveries (id, workspace_id, destination_id, type, seq, count, action_keys, finding_keys, recipient)
        values (${ids[place] ?? ""}, ${destination.workspaceId}, ${destination.id}, ${type}, ${seq}, ${count},
                ${actionKeys}::text[], ${findingKeys}::text[], ${recipient})`,
    ),
  );
  return ids;
}
