import type { ModalView } from "@slack/web-api";
import { and, eq, isNull, like } from "drizzle-orm";
import { deliveries, destinations } from "@/db/schema/notifications";
import { storeOf } from "@/db/store";
import { aliasOf, type Key } from "@/lib/domain/envelope";
import { isForbidden } from "@/lib/domain/notifications/destination";
import { decide } from "@/lib/server/core/gate";
import type { PersonCaller, Workspace } from "@/lib/server/platform/caller";
import { isRefusal } from "@/lib/server/platform/errors";
import { pageUrl } from "@/lib/server/platform/page-url";
import { versionOf } from "@/lib/server/platform/versions";
import { isAppCode, spendCode, wrongCode } from "../../access/codes";
import { requiresSecondFactor } from "../../access/factor-policy";
import { factorStatus } from "../../access/second-factor";
import { refuseIfMasked } from "../../approvals/reason";
import { forbiddenRegions } from "../store";
import { outdateMessages, planUpdates, reviveMessages } from "./amend";
import { connectedApp } from "./app";
import { type Ballot, type Choice, confirmation, note } from "./dialogs";
import { type ChatRequest, chatRequest } from "./request";

// Only what is particular to chat is checked here. Who may decide what is the card's to say, and the gate's to enforce.

const NO_AUTHENTICATOR =
  "This workspace requires a second factor, and Deedbook has no authenticator app of yours to ask. Decide this there.";

async function findMessage(workspace: Workspace, deliveryId: string) {
  const [found] = await storeOf(workspace)
    .select({ actionKeys: deliveries.actionKeys, destination: destinations })
    .from(deliveries)
    .innerJoin(destinations, eq(destinations.id, deliveries.destinationId))
    .where(and(eq(deliveries.id, deliveryId), like(deliveries.type, "approval.%"), isNull(destinations.removedAt)));
  return found && !isForbidden(found.destination.region, await forbiddenRegions(workspace)) ? found : undefined;
}

type Standing = { instead: ModalView } | { key: Key; request: ChatRequest; needsCode: boolean };

/** What this person can do about a message now. Both a click and its confirmation ask, since much can change between. */
async function standingOf(person: PersonCaller, deliveryId: string, decision: Choice): Promise<Standing> {
  const { workspace } = person;
  const store = storeOf(workspace);
  const found = await findMessage(workspace, deliveryId);
  if (!found) {
    return { instead: note("Requests can no longer be decided in this channel.", pageUrl(workspace, "/approvals")) };
  }
  const { actionKeys, destination } = found;
  const key = actionKeys[0] as Key;
  const request = await chatRequest(person, key, destination.fields, (await connectedApp(store)).cap);
  const { card, onlyThere, url } = request;
  if (onlyThere || card.action.state !== "awaiting_approval") {
    // It still has its buttons, so an update has failed or is yet to come.
    await outdateMessages(store, eq(deliveries.id, deliveryId));
    await reviveMessages(store, { destinationId: destination.id, actionKeys });
    await planUpdates(workspace, destination);
  }
  const cannotApprove = card.hasApproved ? "You have approved this already." : card.cannotApprove;
  const objection = card.cannotDecide ?? (decision === "approved" ? cannotApprove : undefined) ?? onlyThere;
  if (objection) return { instead: note(objection, url) };
  const needsCode = await requiresSecondFactor(store);
  if (needsCode && !(await factorStatus(person.id)).since) return { instead: note(NO_AUTHENTICATOR, url) };
  return { key, request, needsCode };
}

/** What a press of Approve or Deny opens. It decides nothing. */
export async function answerClick(person: PersonCaller, delivery: string, decision: Choice): Promise<ModalView> {
  const standing = await standingOf(person, delivery, decision);
  if ("instead" in standing) return standing.instead;
  return confirmation(person, standing.request, { delivery, decision, needsCode: standing.needsCode });
}

/** A recovery code is a way into the account, and is not to be typed into another service. */
async function proveFactor({ id }: PersonCaller, code: string): Promise<void> {
  if (!isAppCode(code) || !(await spendCode(id, code))) throw wrongCode();
}

export async function answerConfirmation(
  person: PersonCaller,
  { delivery, decision, warnedOf, ...seen }: Ballot,
  { reason, category, code }: Record<string, string | undefined>,
): Promise<ModalView> {
  const standing = await standingOf(person, delivery, decision);
  if ("instead" in standing) return standing.instead;
  const { key, request, needsCode } = standing;
  // The requirement began while the dialog was open.
  if (needsCode && code === undefined) return confirmation(person, request, { delivery, decision, needsCode });
  try {
    if (decision === "denied" && reason && warnedOf !== versionOf(reason)) refuseIfMasked(reason);
  } catch (error) {
    if (!isRefusal(error)) throw error;
    return confirmation(person, request, { delivery, decision, needsCode, warnedOf: versionOf(reason) }, error.message);
  }
  if (needsCode) await proveFactor(person, code ?? "");

  const { state } = await decide(person, aliasOf(key), { decision, ...seen, reason, reason_category: category });
  const done = state === "awaiting_approval" ? "You approved, and someone else must too" : "Approved";
  return note(`${decision === "denied" ? "Denied" : done}: ${request.subject}`);
}
