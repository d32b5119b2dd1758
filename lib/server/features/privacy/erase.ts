import { type Sql, sql } from "@/db/client";
import { aliasOf, type Envelope, type Key } from "@/lib/domain/envelope";
import { rangesOf, seqsOf } from "@/lib/log/ranges";
import { type Book, change, staffEvent } from "@/lib/server/core/write/change";
import { authorize, type Caller, operator, refuseUnlessOperator, type Workspace } from "@/lib/server/platform/caller";
import { staleRequest } from "@/lib/server/platform/errors";
import { newId } from "@/lib/server/platform/keys";
import { redactText } from "@/sdk/src/redact/index";
import { checkedReason } from "../proof/reason";
import { staffEnvelopes } from "../proof/staff-events";
import { type Certificate, certificateOf } from "./certificate";
import { copiesOf } from "./copies";
import { extentOf, holdsOn } from "./extent";
import { forget } from "./forget";
import { journaledIds, openJournal, readJournal, writeJournal } from "./journal";
import { checkedWho, planErasure } from "./plan";
import { type ErasureInput, obstacleTo } from "./preview";
import { type ErasureRecord, type Order, recordOf } from "./record";
import { wordPattern } from "./sightings";

async function carryOut(
  book: Book,
  caller: Caller,
  order: Order,
  reason: string,
  replayed: boolean,
): Promise<Envelope> {
  const { tx, workspace } = book;
  const { scope, seqs, mentions } = await extentOf(tx, workspace, order, seqsOf(order.mentions));
  const details = await forget(tx, workspace, "detail", seqs);
  const evidence = await forget(tx, workspace, "evidence", seqs);
  await tx`
    insert into erased_keys (workspace_id, key)
    select ${workspace.id}, unnest(${[...scope.conversations, ...scope.traces, ...scope.actions]}::text[])
    on conflict do nothing`;
  const data: ErasureRecord = {
    ...order,
    ...scope,
    ...(await copiesOf(tx, workspace, details)),
    mentions: rangesOf(mentions),
    removed: { detail: rangesOf(details), evidence: rangesOf(evidence) },
    replayed,
  };
  // Journaled before the commit: a crash in between leaves an erasure to be finished, never one that a restore undoes.
  if (!replayed) await writeJournal(tx, workspace, data);
  return book.append(staffEvent(caller, "data.erased", { data }, { reason }));
}

/** Does the slow search now, and returns the part that belongs under the workspace's lock. */
export async function prepareErasure(
  caller: Caller,
  input: ErasureInput & { reason: string },
  /** The request that the caller is confirming, and the customers whom its card showed. */
  request?: { by: string; customerKeys: readonly Key[] },
): Promise<(book: Book) => Promise<Envelope>> {
  const who = checkedWho(input.who);
  const given = checkedReason(input.reason);
  const plan = await planErasure(caller.workspace, who, input.reach, input.onProgress);
  if (request && plan.customerKeys.some((key) => !request.customerKeys.includes(key))) {
    throw staleRequest("It would now erase a customer whom the request did not show.");
  }
  // The reason outlives the erasure, so it keeps neither their id nor, as evidence, anything that is masked.
  const nameless = plan.names.reduce((text, name) => text.replace(wordPattern(name), aliasOf(plan.subjectKey)), given);
  const reason = redactText(nameless).shown;
  const order: Order = {
    erasure_id: newId("era"),
    matched: plan.matched,
    subject_key: plan.subjectKey,
    ...plan.scope,
    mentions: rangesOf(plan.mentions),
    requested_by: request?.by ?? caller.id,
    confirmed_by: request ? caller.id : null,
  };
  return async (book) => {
    const held = await holdsOn(
      book.tx,
      book.workspace,
      await extentOf(book.tx, book.workspace, plan.scope, plan.mentions),
    );
    const obstacle = obstacleTo(plan, input.reach, held.length);
    if (obstacle) throw obstacle;
    return carryOut(book, caller, order, reason, false);
  };
}

/** Erases at once, as the command line does. People use `requestErasure`. */
export async function erase(caller: Caller, input: ErasureInput & { reason: string }): Promise<Certificate> {
  authorize(caller, "privacy:manage");
  refuseUnlessOperator(caller);
  const envelope = await change(caller, await prepareErasure(caller, input));
  return certificateOf(caller, recordOf(envelope).erasure_id);
}

/** Makes the journal and the log agree: journals other nodes' erasures, and repeats those that the database lacks. */
export async function replayErasures(workspace: Workspace): Promise<number> {
  const caller = operator(workspace, "system");
  const logged = async (db: Sql = sql()) => (await staffEnvelopes(workspace, ["data.erased"], db)).map(recordOf);
  openJournal(workspace);
  const lacking = new Set(journaledIds(workspace));
  for (const record of await logged()) {
    if (!lacking.delete(record.erasure_id)) await writeJournal(sql(), workspace, record);
  }
  let replayed = 0;
  for (const id of lacking) {
    await change(caller, async (book) => {
      if ((await logged(book.tx)).some(({ erasure_id }) => erasure_id === id)) return;
      await carryOut(
        book,
        caller,
        await readJournal(book.tx, workspace, id),
        "Repeated from the journal of erasures.",
        true,
      );
      replayed++;
    });
  }
  return replayed;
}
