import { basename } from "node:path";
import type { Sql } from "@/db/client";
import { storeOn } from "@/db/store";
import { overlaps, rangesOf } from "@/lib/log/ranges";
import { listBackups } from "@/lib/server/platform/backup-history";
import type { Workspace } from "@/lib/server/platform/caller";
import { destinationsThatReceived } from "../notifications/erasure";
import { staffEnvelopes } from "../proof/staff-events";
import type { Copies } from "./record";

/** What has left the database with these events' detail in it, or may have. */
export async function copiesOf(db: Sql, workspace: Workspace, seqs: readonly number[]): Promise<Copies> {
  const [first] = await db<{ recordedAt: string }[]>`
    select envelope::json ->> 'recorded_at' as recorded_at from events
    where workspace_id = ${workspace.id} and seq = ${seqs.reduce((a, b) => Math.min(a, b), Number.MAX_SAFE_INTEGER)}`;
  if (!first) return { exports: [], backups: [], destinations: [] };
  const exports = (await staffEnvelopes(workspace, ["log.exported"], db))
    .filter(({ data }) => seqs.some((seq) => overlaps(data.held, seq)))
    .map(({ seq, recorded_at, by = "", data }) => ({
      event: seq,
      at: recorded_at,
      by,
      scope: data.scope.kind,
    }));
  const backups = (await listBackups()).flatMap(({ at, file }) =>
    at >= first.recordedAt ? { at, file: basename(file) } : [],
  );
  return { exports, backups, destinations: await destinationsThatReceived(storeOn(db, workspace), rangesOf(seqs)) };
}
