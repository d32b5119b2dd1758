import { basename } from "node:path";
import { eq } from "drizzle-orm";
import { events } from "@/db/schema/log";
import { storeOf } from "@/db/store";
import type { Copies } from "@/lib/domain/events/staff";
import { overlaps, type Range } from "@/lib/log/ranges";
import { envelopeField } from "@/lib/server/core/log/fields";
import { listBackups } from "@/lib/server/platform/backup-history";
import type { Workspace } from "@/lib/server/platform/caller";
import { destinationsThatReceived } from "../notifications/erasure";
import { staffEnvelopes } from "../proof/staff-events";

/** What has left the database with these events' detail in it, or may have. */
export async function copiesOf(workspace: Workspace, ranges: readonly Range[]): Promise<Copies> {
  const store = storeOf(workspace);
  const [first] = await store
    .select({ at: envelopeField("recorded_at") })
    .from(events)
    .where(eq(events.seq, ranges[0]?.[0] ?? -1));
  const since = first?.at;
  if (!since) return { exports: [], backups: [], destinations: [] };
  const exports = (await staffEnvelopes(workspace, ["log.exported"]))
    .filter(({ data }) => ranges.some(([from, to]) => overlaps(data.held, from, to)))
    .map(({ seq, recorded_at, by = "", data }) => ({ event: seq, at: recorded_at, by, scope: data.scope.kind }));
  const backups = (await listBackups()).flatMap(({ at, file }) => (at >= since ? { at, file: basename(file) } : []));
  return { exports, backups, destinations: await destinationsThatReceived(store, ranges) };
}
