import { sql } from "@/db/client";
import { type Catalogue, EMPTY_CATALOGUE, loadCatalogue } from "@/lib/domain/catalogue";
import type { Workspace } from "@/lib/server/platform/caller";
import { shared } from "@/lib/shared";
import type { Json } from "@/sdk/src/contract";

export interface Settings {
  version: number;
  catalogue: Catalogue;
  values: Readonly<Record<string, Json>>;
}

const cache = shared("settings", () => new Map<string, Settings>());

/** Reads the workspace's settings as they are now. */
export async function settingsOf(workspace: Workspace): Promise<Settings> {
  const known = cache.get(workspace.logId);
  const [row] = await sql()<
    { version: number; values: Settings["values"]; latest: number | null; body: string | null }[]
  >`
    select h.settings_version as version, c.version as latest,
      case when c.version <> ${known?.catalogue.version ?? 0} then c.body end as body,
      (select coalesce(jsonb_object_agg(name, value), '{}') from settings where workspace_id = h.workspace_id) as values
    from log_heads h
    left join lateral (
      select version, body from catalogues where workspace_id = h.workspace_id order by version desc limit 1
    ) c on true
    where h.workspace_id = ${workspace.id}`;
  if (!row) throw new Error(`Workspace ${workspace.name} has no log.`);

  let catalogue = row.latest === null ? EMPTY_CATALOGUE : (known?.catalogue ?? EMPTY_CATALOGUE);
  if (row.body !== null && row.latest !== null) catalogue = loadCatalogue(JSON.parse(row.body), row.latest);
  const settings = { version: row.version, catalogue, values: row.values };
  cache.set(workspace.logId, settings);
  return settings;
}

/** What the write path answers to a command that was prepared under settings that have since changed. */
export const STALE = Symbol.for("deedbook.stale-settings");

/** Prepares and submits with the settings last seen, which costs no query, and again if they had changed. */
export async function withSettings<T>(
  workspace: Workspace,
  attempt: (settings: Settings) => Promise<T | typeof STALE>,
): Promise<T> {
  let settings = cache.get(workspace.logId) ?? (await settingsOf(workspace));
  for (;;) {
    const outcome = await attempt(settings);
    if (outcome !== STALE) return outcome;
    settings = await settingsOf(workspace);
  }
}
