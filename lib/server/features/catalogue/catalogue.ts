import { desc, eq } from "drizzle-orm";
import { catalogues } from "@/db/schema/settings";
import { type Store, storeOf } from "@/db/store";
import type { Catalogue, CatalogueSource } from "@/lib/domain/catalogue";
import { SECRET_RULES } from "@/lib/domain/secret-rules";
import { shortfalls } from "@/lib/domain/staffing";
import { runTests, type TestResult } from "@/lib/domain/trial/tests";
import { sha256 } from "@/lib/log/sha256";
import { settingsOf } from "@/lib/server/core/log/settings";
import { change, staffEvent } from "@/lib/server/core/write/change";
import { authorize, type Caller } from "@/lib/server/platform/caller";
import { notFound } from "@/lib/server/platform/errors";
import { keysOf } from "@/lib/server/platform/keys";
import { Pace } from "@/lib/server/platform/pace";
import { moved } from "@/lib/server/platform/versions";
import type { ClientConfig } from "@/sdk/src/contract";
import { approversOf } from "../access/approvers";
import { classifyEarlierActions } from "./classify-earlier";
import { refusalWith, validCatalogue } from "./valid";

export interface Applied {
  version: number;
  tools: number;
  /** False if this catalogue was already in force. */
  changed: boolean;
  /** How many earlier actions it gave a kind. */
  classified: number;
  /** Where it asks for more approvers than the workspace has. */
  warnings: string[];
}

export async function failingTests(catalogue: Catalogue): Promise<TestResult[]> {
  const failing: TestResult[] = [];
  const pace = new Pace();
  for (const result of runTests(catalogue)) {
    if (!result.passed) failing.push(result);
    if (pace.isDue()) await pace.rest();
  }
  return failing;
}

const HEADING = { version: catalogues.version, appliedBy: catalogues.appliedBy, appliedAt: catalogues.appliedAt };

const latestIn = (store: Store) =>
  store
    .select({ ...HEADING, body: catalogues.body })
    .from(catalogues)
    .orderBy(desc(catalogues.version))
    .limit(1);

/** Replaces the catalogue. With `basedOn`, it refuses if someone else has applied another since that version. */
export async function applyCatalogue(
  caller: Caller,
  source: unknown,
  { basedOn }: { basedOn?: number } = {},
): Promise<Applied> {
  authorize(caller, "tools:manage");
  const catalogue = await validCatalogue(source);
  const failures = (await failingTests(catalogue)).map(({ name, problem }) => `${name}: ${problem}`);
  if (failures.length > 0)
    throw refusalWith("tests_failed", "The catalogue fails its tests, so it was not applied.", failures);

  const body = JSON.stringify({ ...catalogue.source, $schema: undefined });
  const [digest, tools] = [sha256(body), catalogue.entries.length];
  const applied = await change(caller, async (book) => {
    const [last] = await latestIn(book.store);
    if (last?.body === body) return { version: last.version, changed: false };
    const inForce = last?.version ?? 0;
    if (basedOn !== undefined && basedOn !== inForce) {
      const what = `Version ${inForce} of the catalogue is in force, and this change was made to version ${basedOn}.`;
      throw moved({ what, by: last?.appliedBy, at: last?.appliedAt }, "catalogue_changed");
    }
    const version = inForce + 1;
    await book.store.insert(catalogues).values({ version, body, appliedBy: caller.id, appliedAt: new Date(book.now) });
    book.settingsChanged();
    book.append(staffEvent(caller, "tools.applied", { catalogue_version: version, data: { version, digest, tools } }));
    return { version, changed: true };
  });
  // Also when nothing changed, so that applying again finishes a run that was cut short.
  const classified = await classifyEarlierActions(caller, await catalogueInForce(caller));
  return { ...applied, tools, classified, warnings: await shortfallsOf(caller, catalogue) };
}

export async function shortfallsOf(caller: Caller, part: Pick<Catalogue, "entries" | "limits">): Promise<string[]> {
  authorize(caller, "log:read");
  return shortfalls(part, await approversOf(caller.workspace));
}

export async function catalogueInForce(caller: Caller): Promise<Catalogue> {
  authorize(caller, "log:read");
  return (await settingsOf(caller.workspace)).catalogue;
}

export interface CatalogueVersion {
  version: number;
  appliedBy: string;
  appliedAt: Date;
}

/** Newest first. */
export async function catalogueVersions(caller: Caller, limit = 100): Promise<CatalogueVersion[]> {
  authorize(caller, "log:read");
  return storeOf(caller.workspace).select(HEADING).from(catalogues).orderBy(desc(catalogues.version)).limit(limit);
}

/** Version 0 is the empty catalogue, which every workspace starts with. */
export async function catalogueAt(caller: Caller, version: number): Promise<CatalogueSource> {
  authorize(caller, "log:read");
  if (version === 0) return { tools: [] };
  const [row] = await storeOf(caller.workspace)
    .select({ body: catalogues.body })
    .from(catalogues)
    .where(eq(catalogues.version, version));
  if (!row) throw notFound("catalogue version");
  return JSON.parse(row.body) as CatalogueSource;
}

export async function clientConfig(caller: Caller): Promise<ClientConfig> {
  authorize(caller, "client:configure");
  const { catalogue } = await settingsOf(caller.workspace);
  return {
    digest_key: keysOf(caller.workspace).derive("client digests").toString("base64url"),
    secrets: SECRET_RULES,
    can: caller.kind === "key" ? [...caller.holds] : [],
    agent_id: (caller.kind === "key" && caller.agentId) || null,
    tools: catalogue.entries.map(({ tool, operation, kind, fields = {}, check }) => {
      // A field that the catalogue reads must reach the server, which drops it there.
      const needed = ([path, rule]: [string, string]): boolean =>
        rule === "drop" && Boolean(catalogue.find(tool, operation)?.reads(path));
      return {
        tool,
        operation,
        kind,
        check,
        fields: Object.fromEntries(Object.entries(fields).filter((one) => !needed(one))),
      };
    }),
  };
}
