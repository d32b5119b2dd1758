import type { Book } from "@/lib/server/core/write/change";
import type { PersonCaller } from "@/lib/server/platform/caller";
import { Refusal } from "@/lib/server/platform/errors";
import { type Access, mergeAccess } from "@/lib/server/platform/input";
import type { JsonObject } from "@/sdk/src/contract";
import { saveMember } from "./members";

/** Gives a person what they asked for, once a second admin has confirmed it. */
export async function applySelfGrant(
  book: Book,
  confirmer: PersonCaller,
  requesterId: string,
  params: JsonObject,
): Promise<void> {
  const [held] = await book.tx<Access[]>`
    select roles, grants, groups from members
    where workspace_id = ${confirmer.workspace.id} and user_id = ${requesterId} and disabled_at is null and not from_sso`;
  if (!held) throw new Refusal(409, "member_disabled", "The person who asked can no longer be given access here.");
  await saveMember(book, confirmer, requesterId, mergeAccess([held, params as Access]));
}
