import type { State } from "@/sdk/src/contract";
import { standingEffects } from "../action";
import { formatMoney } from "../money";
import { listed, spaced } from "../words";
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

export function replyFor(deed: Deed, dossier: Dossier): Reply {
  const { action } = deed;
  const standing = standingEffects(action);
  const amount = (standing.length === 1 && standing[0]?.amount) || action.amount;
  const thing = `${action.kind ? spaced(action.kind) : "request"}${amount ? ` of ${formatMoney(amount)}` : ""}`;
  const references = standing
    .flatMap(({ reference }) => reference ?? [])
    .sort()
    .slice(0, 6);
  const reference =
    references.length > 0
      ? ` The ${references.length > 1 ? "references are" : "reference is"} ${listed(references)}.`
      : "";
  const duplicate = flagsOn(dossier, deed).find(({ kind }) => kind === "duplicate_effect");
  if (standing.length > 1 || duplicate) {
    const often = `Your ${thing} went through ${standing.length > 1 ? times(standing.length) : "more than once"}`;
    // Whoever resolved the finding may have found that it was meant.
    return duplicate?.status === "resolved"
      ? { text: `${often}.${reference}`, caution: "Its finding says what was decided about the extra one." }
      : {
          text: `${often} by mistake.${reference}`,
          caution: "Do not promise what becomes of the extra one: that is decided on its finding.",
        };
  }
  return REPLIES[action.state](thing, reference);
}
