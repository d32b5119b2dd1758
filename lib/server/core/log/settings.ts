import { desc, eq, sql } from "drizzle-orm";
import { LRUCache } from "lru-cache";
import { compiled, type Given, query } from "@/db/queries";
import { logHeads } from "@/db/schema/log";
import { catalogues, settings } from "@/db/schema/settings";
import { storeOf } from "@/db/store";
import { type Catalogue, EMPTY_CATALOGUE, loadingCatalogue } from "@/lib/domain/catalogue";
import type { Workspace } from "@/lib/server/platform/caller";
import { paced } from "@/lib/server/platform/pace";
import { shared } from "@/lib/shared";
import type { Json } from "@/sdk/src/contract";

export interface Settings {
  version: number;
  catalogue: Catalogue;
  values: Readonly<Record<string, Json>>;
}

const cache = shared("settings", () => new Map<string, Settings>());

/** The catalogue's text is sent only if it is not the `known` version. */
const readSettings = compiled((given: Given<{ known: number }>) => {
  const latest = query
    .select({ version: catalogues.version, body: catalogues.body })
    .from(catalogues)
    .orderBy(desc(catalogues.version))
    .limit(1)
    .as("latest");
  const values = query.select({ all: sql`jsonb_object_agg(${settings.name}, ${settings.value})` }).from(settings);
  return query
    .select({
      version: logHeads.settingsVersion,
      latest: latest.version,
      body: sql<string | null>`case when ${latest.version} <> ${given.known} then ${latest.body} end`,
      values: sql<Settings["values"]>`coalesce(${values}, '{}')`,
    })
    .from(logHeads)
    .leftJoin(latest, sql`true`);
});

const loading = shared("catalogues being loaded", () => new Map<string, Promise<Catalogue>>());

/** Once, however many requests wait for it. */
function load({ logId }: Workspace, version: number, body: string): Promise<Catalogue> {
  const name = `${logId} ${version}`;
  const loaded =
    loading.get(name) ?? paced(loadingCatalogue(JSON.parse(body), version)).finally(() => loading.delete(name));
  loading.set(name, loaded);
  return loaded;
}

/** Reads the workspace's settings as they are now. */
export async function settingsOf(workspace: Workspace): Promise<Settings> {
  const known = cache.get(workspace.logId);
  const [row] = await readSettings(storeOf(workspace), { known: known?.catalogue.version ?? 0 });
  if (!row) throw new Error(`Workspace ${workspace.name} has no log.`);

  let catalogue = row.latest === null ? EMPTY_CATALOGUE : (known?.catalogue ?? EMPTY_CATALOGUE);
  if (row.body !== null && row.latest !== null) catalogue = await load(workspace, row.latest, row.body);
  const current = { version: row.version, catalogue, values: row.values };
  const meanwhile = cache.get(workspace.logId);
  if (meanwhile && meanwhile !== known && meanwhile.version > current.version) return meanwhile;
  cache.set(workspace.logId, current);
  return current;
}

/** The catalogue that this process last saw, which is the one that its latest write was prepared under. */
export const lastCatalogueOf = ({ logId }: Workspace): Catalogue => cache.get(logId)?.catalogue ?? EMPTY_CATALOGUE;

const earlierCatalogues = shared("earlier catalogues", () => new LRUCache<string, Catalogue>({ max: 16 }));

export async function catalogueAt(workspace: Workspace, version: number): Promise<Catalogue> {
  const name = `${workspace.logId} ${version}`;
  const known = earlierCatalogues.get(name);
  if (known) return known;
  const [row] = await storeOf(workspace)
    .select({ body: catalogues.body })
    .from(catalogues)
    .where(eq(catalogues.version, version));
  const catalogue = row ? await load(workspace, version, row.body) : EMPTY_CATALOGUE;
  earlierCatalogues.set(name, catalogue);
  return catalogue;
}

/** The settings of a version that cannot move, since its lock is held. They seldom need a query. */
export async function settingsAt(workspace: Workspace, version: number): Promise<Settings> {
  const known = cache.get(workspace.logId);
  return known?.version === version ? known : settingsOf(workspace);
}

/** What the write path answers to a command that was prepared under settings that have since changed. */
export const STALE = Symbol.for("deedbook.stale-settings");

/** Prepares and submits with the settings last seen, which costs no query, and again if they had changed. */
export async function withSettings<T>(
  workspace: Workspace,
  attempt: (settings: Settings) => Promise<T | typeof STALE>,
): Promise<T> {
  let current = cache.get(workspace.logId) ?? (await settingsOf(workspace));
  for (;;) {
    const outcome = await attempt(current);
    if (outcome !== STALE) return outcome;
    current = await settingsOf(workspace);
  }
}
