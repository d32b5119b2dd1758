import { sql } from "@/db/client";
import { compileCatalogue, type ToolEntry } from "@/lib/domain/catalogue";
import { notEnforced } from "@/lib/domain/not-enforced";
import { sha256 } from "@/lib/log/sha256";
import { settingsOf } from "@/lib/server/core/log/settings";
import { change, staffEvent } from "@/lib/server/core/write/change";
import { authorize, type Caller } from "@/lib/server/platform/caller";
import { Refusal } from "@/lib/server/platform/errors";
import { keysOf } from "@/lib/server/platform/keys";
import type { ClientConfig } from "@/sdk/src/contract";
import { classifyEarlierActions } from "./classify-earlier";

export interface Applied {
  version: number;
  tools: number;
  /** False if this catalogue was already in force. */
  changed: boolean;
  /** How many earlier actions it gave a kind. */
  classified: number;
}

/** Replaces the catalogue. With `basedOn`, it refuses if someone else has applied another since that version. */
export async function applyCatalogue(
  caller: Caller,
  source: unknown,
  { basedOn }: { basedOn?: number } = {},
): Promise<Applied> {
  authorize(caller, "tools:manage");
  const compiled = compileCatalogue(source);
  const problems =
    "problems" in compiled ? compiled.problems.map((one) => one.message) : notEnforced(compiled.catalogue);
  if ("problems" in compiled || problems.length > 0)
    throw new Refusal(400, "invalid_catalogue", `The catalogue was not applied.\n${problems.join("\n")}`, { problems });
  const { entries } = compiled.catalogue;
  const body = JSON.stringify({ ...compiled.catalogue.source, $schema: undefined });
  const { id } = caller.workspace;
  const applied = await change(caller, async (book) => {
    const [last] = await book.tx<{ version: number; body: string }[]>`
      select version, body from catalogues where workspace_id = ${id} order by version desc limit 1`;
    if (last?.body === body) return { version: last.version, changed: false };
    if (basedOn !== undefined && basedOn !== (last?.version ?? 0)) {
      throw new Refusal(
        409,
        "catalogue_changed",
        "Someone has changed the catalogue since you opened it. Reload it and edit again.",
      );
    }
    const version = (last?.version ?? 0) + 1;
    await book.tx`
      insert into catalogues (workspace_id, version, body, applied_by, applied_at)
      values (${id}, ${version}, ${body}, ${caller.id}, ${book.now})`;
    book.settingsChanged();
    const data = { version, digest: sha256(body), tools: entries.length };
    book.append(staffEvent(caller, "tools.applied", { catalogue_version: version, data }));
    return { version, changed: true };
  });
  // Also when nothing changed, so that applying again finishes a run that was cut short.
  const classified = await classifyEarlierActions(caller, (await settingsOf(caller.workspace)).catalogue);
  return { ...applied, tools: entries.length, classified };
}

export interface CatalogueVersion {
  version: number;
  appliedBy: string;
  appliedAt: Date;
  tools: ToolEntry[];
}

/** Newest first. */
export async function catalogueVersions(caller: Caller, limit = 100): Promise<CatalogueVersion[]> {
  authorize(caller, "log:read");
  const rows = await sql()<(Omit<CatalogueVersion, "tools"> & { body: string })[]>`
    select version, applied_by, applied_at, body from catalogues
    where workspace_id = ${caller.workspace.id} order by version desc limit ${limit}`;
  return rows.map(({ body, ...row }) => ({ ...row, ...(JSON.parse(body) as { tools: ToolEntry[] }) }));
}

export async function clientConfig(caller: Caller): Promise<ClientConfig> {
  authorize(caller, "client:configure");
  const { catalogue } = await settingsOf(caller.workspace);
  return {
    digest_key: keysOf(caller.workspace).derive("client digests").toString("base64url"),
    can: caller.kind === "key" ? [...caller.holds] : [],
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
