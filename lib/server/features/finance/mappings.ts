import { asc, eq } from "drizzle-orm";
import { statementMappings } from "@/db/schema/finance";
import { type Store, storeOf } from "@/db/store";
import { change, staffEvent } from "@/lib/server/core/write/change";
import { authorize, type Caller } from "@/lib/server/platform/caller";
import { moved, refuseIfMoved, versionOf } from "@/lib/server/platform/versions";
import type { Mapping } from "@/lib/sources/statements/mapping";
import type { FileFacts } from "@/lib/sources/statements/statement";
import { required } from "./notes";

export interface SavedMapping {
  signature: string;
  mapping: Mapping;
  version: string;
}

export async function savedMapping({ workspace }: Caller, signature: string): Promise<Mapping | undefined> {
  const [saved] = await storeOf(workspace)
    .select()
    .from(statementMappings)
    .where(eq(statementMappings.signature, signature));
  return saved?.mapping;
}

export async function keepMapping(store: Store, { mapped }: FileFacts): Promise<void> {
  if (!mapped) return;
  await store
    .insert(statementMappings)
    .values(mapped)
    .onConflictDoUpdate({ target: [statementMappings.workspaceId, statementMappings.signature], set: mapped });
}

export async function listMappings(caller: Caller): Promise<SavedMapping[]> {
  authorize(caller, "finance:read");
  const saved = await storeOf(caller.workspace)
    .select()
    .from(statementMappings)
    .orderBy(asc(statementMappings.signature));
  return saved.map(({ signature, mapping }) => ({ signature, mapping, version: versionOf(mapping) }));
}

/** The next file with those columns is asked about again. Runs that used the mapping stay as they are. */
export async function forgetMapping(
  caller: Caller,
  signature: string,
  { reason, basedOn }: { reason: string; basedOn?: string },
): Promise<void> {
  authorize(caller, "finance:work");
  await change(caller, async (book) => {
    const [gone] = await book.store
      .delete(statementMappings)
      .where(eq(statementMappings.signature, signature))
      .returning();
    if (!gone) throw moved({ what: "This mapping has been forgotten already." });
    await refuseIfMoved(basedOn, versionOf(gone.mapping), () => ({ what: "A later run has changed this mapping." }));
    book.append(staffEvent(caller, "mapping.forgotten", { data: { signature } }, { reason: required(reason) }));
  });
}
