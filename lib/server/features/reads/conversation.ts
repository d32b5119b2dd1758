import { eq } from "drizzle-orm";
import { compiled, type Given, query } from "@/db/queries";
import { conversations } from "@/db/schema/read";
import { byKey, storeOf } from "@/db/store";
import type { Key } from "@/lib/domain/envelope";
import { type Named, named } from "@/lib/domain/named";
import { shownId } from "@/lib/domain/shown-id";
import { authorize, type Caller } from "@/lib/server/platform/caller";
import { keysOf } from "@/lib/server/platform/keys";
import { type Loaded, loadDossier } from "./dossier";

export interface Conversation extends Loaded {
  id: string;
  customer: Named | null;
  /** Null when no time was recorded. */
  at: string | null;
}

const readRow = compiled((given: Given<{ key: Key }>) =>
  query.select().from(byKey(conversations)).where(eq(conversations.key, given.key)),
);

export async function loadConversation(caller: Caller, id: string): Promise<Conversation | undefined> {
  authorize(caller, "log:read");
  const key = keysOf(caller.workspace).id(id);
  const [row] = await readRow(storeOf(caller.workspace), { key });
  if (!row) return undefined;
  const loaded = await loadDossier(caller, { scope: "conversation", key });
  return {
    ...loaded,
    id: shownId(row.conversationId, key),
    customer: named(row.customerId, row.customerKey),
    at: row.timed ? row.at.toISOString() : null,
  };
}
