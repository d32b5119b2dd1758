import { sql } from "@/db/client";
import type { conversations } from "@/db/schema/read";
import { aliasOf } from "@/lib/domain/envelope";
import { shownId } from "@/lib/domain/shown-id";
import { authorize, type Caller } from "@/lib/server/platform/caller";
import { keysOf } from "@/lib/server/platform/keys";
import { type Loaded, loadDossier } from "./dossier";
import { noteSeqs } from "./event-list";

export interface Conversation extends Loaded {
  id: string;
  customerId: string | null;
  /** Null when no time was recorded. */
  at: string | null;
}

export async function loadConversation(caller: Caller, id: string): Promise<Conversation | undefined> {
  authorize(caller, "log:read");
  const key = keysOf(caller.workspace).id(id);
  const [row] = await sql()<(typeof conversations.$inferSelect)[]>`
    select * from conversations where key = ${key} and workspace_id + 0 = ${caller.workspace.id}`;
  if (!row) return undefined;
  const loaded = await loadDossier(caller, {
    actions: sql()`a.conversation_key = ${key}`,
    notes: noteSeqs("conversation_key", key),
    findings: { conversation_id: aliasOf(key) },
  });
  return {
    ...loaded,
    id: shownId(row.conversationId, key),
    customerId: shownId(row.customerId, row.customerKey),
    at: row.timed ? row.at.toISOString() : null,
  };
}
