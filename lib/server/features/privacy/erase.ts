import { or, sql } from "drizzle-orm";
import { unreadInput } from "@/db/schema/unread";
import type { Store } from "@/db/store";
import { aliasOf, type Key } from "@/lib/domain/envelope";
import type { ErasureOrder } from "@/lib/domain/events/staff";
import { rangesOf } from "@/lib/log/ranges";
import { type Book, change } from "@/lib/server/core/write/change";
import { authorize, type Caller, refuseUnlessOperator, type Workspace } from "@/lib/server/platform/caller";
import { staleRequest } from "@/lib/server/platform/errors";
import { keysOf, newId } from "@/lib/server/platform/keys";
import { redactText } from "@/sdk/src/redact/index";
import { checkedReason } from "../proof/reason";
import { finishErasure, stepper } from "./carry-out";
import { type Certificate, certificateOf } from "./certificate";
import { holdsAgainst } from "./holds";
import { draftJournal } from "./journal";
import { type Plan, planErasure } from "./plan";
import { type ErasureInput, obstacleTo } from "./preview";
import { wordPattern } from "./sightings";
import { checkedWho } from "./subject";

/** The reason outlives the erasure, so it keeps no id of what goes nor, as evidence, anything that is masked. */
function namelessReason(workspace: Workspace, reason: string, { names, key, scope }: Plan): string {
  const going = new Set([...scope.conversations, ...scope.traces, ...scope.actions]);
  const nameless = names.reduce((text, name) => text.replace(wordPattern(name), aliasOf(key)), reason);
  const hideId = (word: string): string => {
    const found = [word, word.toLowerCase()].map((id) => keysOf(workspace).id(id)).find((one) => going.has(one));
    return found ? aliasOf(found) : word;
  };
  // An id may hold dots and slashes, or stand between them, as in a link.
  const withoutIds = nameless.replace(/[\w.:/-]*\w/g, hideId).replace(/[\w-]+/g, hideId);
  return redactText(withoutIds).shown;
}

/** The few notes of input that was left out are no part of the log, but may quote an id or a field's name. */
async function forgetUnread(store: Store, names: readonly string[]): Promise<void> {
  const text = sql`lower(concat(${unreadInput.message}, ${unreadInput.example}))`;
  await store.delete(unreadInput).where(or(...names.map((name) => sql`strpos(${text}, lower(${name})) > 0`)));
}

/** Under the workspace's lock: commits to the erasure. Whoever calls it must do so in one `change`. */
type Begin = (book: Book) => Promise<void>;

/** Searches, has `commit` begin the erasure along with whatever else it logs, and carries it out. Gives its id. */
export async function runErasure(
  caller: Caller,
  input: ErasureInput & { reason: string },
  commit: (begin: Begin) => Promise<unknown>,
  /** The request that the caller is confirming, with the customers whom its card showed. */
  request?: { by: string; customerKeys: readonly Key[]; others: number },
): Promise<string> {
  const { workspace } = caller;
  const given = checkedReason(input.reason);
  const plan = await planErasure(workspace, checkedWho(input.who), input.reach, input.onProgress);
  const isUnseen = request && plan.customer && !request.customerKeys.includes(plan.customer);
  if (isUnseen || (request && plan.matched !== "conversation" && plan.others.length > request.others)) {
    throw staleRequest("It would now erase from a customer whom the request did not show.");
  }
  const heldSince = holdsAgainst(workspace, plan.going);
  const refuseIfHindered = (held: Key[]): void => {
    const obstacle = obstacleTo(plan, input.reach, held.length);
    if (obstacle) throw obstacle;
  };
  refuseIfHindered(await heldSince(0));

  const order: ErasureOrder = {
    erasure_id: newId("era"),
    matched: plan.matched,
    subject_key: plan.key,
    ...plan.scope,
    mentions: rangesOf(plan.mentions),
    left: plan.staying.length,
    requested_by: request?.by ?? caller.id,
    confirmed_by: request ? caller.id : null,
  };
  const [takeStep, reason] = [stepper(caller, order), namelessReason(workspace, given, plan)];
  const journal = await draftJournal(workspace, order);
  await commit(async (book) => {
    refuseIfHindered(await heldSince(plan.size, book.store));
    await takeStep(book, [], reason);
    await forgetUnread(book.store, plan.names);
    // Journaled before the commit: a crash from here on leaves an erasure to be finished, never one that is lost.
    journal.enter();
  }).finally(journal.discard);
  await finishErasure(caller, order);
  return order.erasure_id;
}

/** Erases at once, as the command line does. People ask a second admin. */
export async function erase(caller: Caller, input: ErasureInput & { reason: string }): Promise<Certificate> {
  authorize(caller, "privacy:manage");
  refuseUnlessOperator(caller);
  return certificateOf(caller, await runErasure(caller, input, (begin) => change(caller, begin)));
}
