import type { Money, State } from "@/sdk/src/contract";
import { type Action, standingEffects } from "../action";
import { keyInAlias } from "../envelope";
import { formatMoney } from "../money";
import { tookEffect } from "../took-effect";
import { listed, spaced } from "../words";
import { accountOf, amountOf } from "./account";
import { correctionText, inAll } from "./outcome";
import { times } from "./phrases";
import { type Deed, type Dossier, flagsOn } from "./record";

/** What support may tell the customer. It promises nothing that the record does not back. */
export interface Reply {
  text: string;
  /** For the member of staff, not the customer. */
  caution?: string;
}

const NOT_AGAIN = "Do not do it again by hand: it could then happen twice.";

const REPLIES: Record<State, (thing: string, reference: string) => Reply> = {
  completed: (thing, reference) => ({ text: `Your ${thing} has gone through.${reference}` }),
  reconciled: (thing, reference) => ({ text: `We have checked, and your ${thing} has gone through.${reference}` }),
  started: (thing) => ({ text: `Your ${thing} is being processed. It is not confirmed yet.`, caution: NOT_AGAIN }),
  pending: (thing) => ({ text: `Your ${thing} has been accepted, and is not final yet.`, caution: NOT_AGAIN }),
  unknown: (thing) => ({
    text: `We sent your ${thing}, but have no confirmation of it yet. We need to check before we try again, so that it does not happen twice.`,
    caution: `Say neither that it worked nor that it failed. ${NOT_AGAIN}`,
  }),
  reversed: (thing) => ({
    text: `Your ${thing} went through at first, but was then reversed, so it is not in effect.`,
    caution: "The customer may still be owed it.",
  }),
  superseded: (thing) => ({
    text: `Your ${thing} was replaced by an updated request before it was carried out.`,
    caution: "Go by the action that replaced it.",
  }),
  denied: (thing) => ({
    text: `Your ${thing} was not approved, so it has not been carried out.`,
    caution: "The reason on the trace was written for staff.",
  }),
  expired: (thing) => ({
    text: `Your ${thing} has not been carried out, because the time allowed for it ran out.`,
    caution: "An approver can reopen it if it is still wanted.",
  }),
  awaiting_approval: (thing) => ({
    text: `Your ${thing} is waiting for approval by a member of our team. It has not been carried out yet.`,
    caution: "Do not promise it: it may be denied.",
  }),
  failed: (thing) => ({ text: `We tried to carry out your ${thing}, but it did not go through.` }),
  approved: (thing) => ({
    text: `Your ${thing} has been approved, and has not been carried out yet.`,
    caution: NOT_AGAIN,
  }),
  proposed: (thing) => ({ text: `We have your ${thing} on record. We have no record that it was carried out.` }),
};

/** "refund of $48.00". */
const thingFor = ({ kind }: Action, amount: Money | undefined): string =>
  `${kind ? spaced(kind) : "request"}${amount ? ` of ${formatMoney(amount)}` : ""}`;

function referencesText(action: Action): string {
  const references = standingEffects(action)
    .flatMap(({ reference }) => (reference && !keyInAlias(reference) ? reference : []))
    .sort()
    .slice(0, 6);
  if (references.length === 0) return "";
  return ` The ${references.length > 1 ? "references are" : "reference is"} ${listed(references)}.`;
}

export function replyFor(deed: Deed, dossier: Dossier): Reply {
  const { action } = deed;
  const account = accountOf(deed, dossier);
  const thing = thingFor(action, amountOf(deed, account));
  const after = referencesText(action) + correctionText(account);
  if (account.repeated || account.times > 1) {
    const often = `Your ${thing} went through ${account.repeated ? "more than once" : times(account.times)}`;
    const total = inAll(account.repeated ?? account);
    const duplicate = flagsOn(dossier, deed).find(({ kind }) => kind === "duplicate_effect");
    // A correction of this action leaves its twins standing.
    const rest =
      account.repeated && account.corrected?.wholly
        ? `${referencesText(action)} The extra one has since been undone.`
        : after;
    // Whoever resolved the finding may have found that it was meant.
    return duplicate?.status === "resolved"
      ? { text: `${often}${total}.${rest}`, caution: "Its finding says what was decided about the extra one." }
      : {
          text: `${often} by mistake${total}.${rest}`,
          caution: "Do not promise what becomes of the extra one: that is decided on its finding.",
        };
  }
  if (account.corrected?.wholly) {
    return {
      text: `Your ${thing} went through at first, but has since been undone, so it is not in effect.`,
      caution: "The correction's trace says why.",
    };
  }
  const reply = REPLIES[action.state](thing, after);
  const { insteadOf } = account;
  return insteadOf
    ? { ...reply, caution: `The customer may expect the ${formatMoney(insteadOf)} that was asked for.` }
    : reply;
}

/** What the agent may tell the customer. The catalogue's words serve only if they are whole, and what happened. */
export function receiptText(action: Action, consequence: string | null | undefined): string {
  const took = tookEffect(action);
  const reference = standingEffects(action)[0]?.reference;
  const isTrue = took.times === 1 && !took.insteadOf && !/\[(masked|removed)\b/.test(consequence ?? "");
  const often = took.times > 1 ? `, ${times(took.times)}${inAll(took)}` : "";
  const what = consequence && isTrue ? consequence : `your ${thingFor(action, took.each)}${often}`;
  return `Confirmed: ${what}.${reference && !keyInAlias(reference) ? ` Your reference is ${reference}.` : ""}`;
}
