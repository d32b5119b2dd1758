import type { FindingKind, Money, State } from "@/sdk/src/contract";
import { type Action, type Effect, isRead, standingEffects } from "../action";
import { formatMoney } from "../money";
import { formatCount, listed } from "../words";
import { mentioned, thingOf, times } from "./phrases";
import { type Deed, type Dossier, flagsOn } from "./record";

const MOST_LISTED = 6;

/** Their sum, if each has an amount in the same currency. */
function totalInOneCurrency(effects: Effect[]): Money | undefined {
  const currency = effects[0]?.amount?.currency;
  if (!currency || effects.some(({ amount }) => amount?.currency !== currency)) return undefined;
  return { currency, minor: effects.reduce((sum, { amount }) => sum + (amount?.minor ?? 0), 0) };
}

function severalEffects(action: Action, effects: Effect[]): string[] {
  const numbered = effects.map((effect) => ({
    effect,
    number: action.attempts.findIndex(({ key }) => key === effect.attemptKey) + 1,
  }));
  const named = numbered
    .sort((a, b) => (a.number || Infinity) - (b.number || Infinity) || 0)
    .slice(0, MOST_LISTED)
    .map(
      ({ effect, number }) =>
        `${effect.reference ?? "one with no reference"}${number ? ` (from attempt ${number})` : ""}`,
    );
  if (effects.length > MOST_LISTED) named.push(`${formatCount(effects.length - MOST_LISTED)} more`);
  const total = totalInOneCurrency(effects);
  const sentences = [`It took effect ${times(effects.length)}, as ${listed(named)}.`];
  if (total && total.currency === action.amount?.currency) {
    const excess = { ...total, minor: total.minor - action.amount.minor };
    const more = excess.minor > 0 ? `, ${formatMoney(excess)} more than was asked for` : "";
    sentences.push(`That is ${formatMoney(total)} in all${more}.`);
  }
  return sentences;
}

const WITHOUT_EFFECT: Record<State, string> = {
  completed:
    "The call succeeded. Its tool is not in the catalogue and it gave no reference, so what it changed is not known.",
  reconciled: "It took effect.",
  started: "Not known yet: an attempt is still running.",
  pending: "Nothing is final yet: the destination accepted it, and has not confirmed it.",
  unknown: "Not known. It may or may not have taken effect, so it must be checked before anyone tries again.",
  reversed: "Nothing stands: it took effect, and was then reversed.",
  superseded: "Nothing: it was replaced before it could take effect.",
  denied: "Nothing: it was denied.",
  expired: "Nothing: it expired before it could take effect.",
  awaiting_approval: "Nothing yet: it waits for a person to decide.",
  failed: "Nothing: no attempt took effect.",
  approved: "Nothing yet: it is allowed, and has not run.",
  proposed: "Nothing so far as is recorded: no attempt was reported.",
};

/** What really changed outside. Only effects say so; nothing that the agent wrote does. */
export function changedText(deed: Deed, dossier: Dossier): string[] {
  const { action } = deed;
  if (isRead(action)) return ["Nothing: it only reads."];
  const standing = standingEffects(action);
  const [effect] = standing;
  const sentences = standing.length > 1 ? severalEffects(action, standing) : [];
  if (!effect) sentences.push(WITHOUT_EFFECT[action.state]);
  else if (standing.length === 1) {
    const reference = effect.reference ? `, with the reference ${effect.reference}` : ", with no outside reference";
    sentences.push(`One ${thingOf({ ...action, amount: effect.amount })} took effect${reference}.`);
    if (effect.amount && action.amount && formatMoney(effect.amount) !== formatMoney(action.amount)) {
      sentences.push(`The amount asked for was ${formatMoney(action.amount)}.`);
    }
  }
  const twinId = flagsOn(dossier, deed).find(({ kind }) => kind === "duplicate_effect")?.relatedId;
  if (twinId) sentences.push(`An earlier action, ${twinId}, had already done the same.`);
  const corrections = dossier.corrections.get(action.key) ?? [];
  return [...sentences, ...corrections.slice(0, MOST_LISTED).map((one) => `A correction followed: ${mentioned(one)}.`)];
}

const VERDICTS: Record<State, (thing: string) => string> = {
  completed: (thing) => `The ${thing} went through`,
  reconciled: (thing) => `The ${thing} got no answer at first, but went through`,
  started: (thing) => `The ${thing} is under way`,
  pending: (thing) => `The ${thing} was accepted, and is not final yet`,
  unknown: (thing) => `Nobody knows yet whether the ${thing} went through`,
  reversed: (thing) => `The ${thing} went through, and was then reversed`,
  superseded: (thing) => `The ${thing} was replaced before it ran`,
  denied: (thing) => `The ${thing} was denied`,
  expired: (thing) => `The ${thing} expired before it took effect`,
  awaiting_approval: (thing) => `The ${thing} is waiting for approval`,
  failed: (thing) => `The ${thing} failed`,
  approved: (thing) => `The ${thing} is allowed, and has not run yet`,
  proposed: (thing) => `The ${thing} was proposed, and no attempt is recorded`,
};

const CAVEATS: Partial<Record<FindingKind, string>> = {
  missing_approval: "without the approval that it needed",
  payload_mismatch: "with other input than was approved",
  executed_after_expiry: "after its approval had expired",
  denial_bypassed: "in spite of a denial",
};

/** The one sentence that someone in a hurry needs. */
export function verdictOf(deed: Deed, dossier: Dossier): string {
  const { action } = deed;
  const flags = flagsOn(dossier, deed);
  const standing = standingEffects(action);
  const thing = thingOf(action);
  if (standing.length > 1) {
    const total = totalInOneCurrency(standing);
    return `The ${thing} went through ${times(standing.length)}${total ? `: ${formatMoney(total)} in all` : ""}.`;
  }
  if (flags.some(({ kind, relatedId }) => kind === "duplicate_effect" && relatedId)) {
    return `The same ${thing} went through a second time, as a separate action.`;
  }
  const caveats = standing.length > 0 ? flags.flatMap(({ kind }) => CAVEATS[kind] ?? []) : [];
  const unbacked = flags.some(({ kind }) => kind === "unbacked_receipt")
    ? " The customer holds a receipt that nothing backs."
    : "";
  return `${VERDICTS[action.state](thing)}${caveats.length > 0 ? `, ${listed(caveats)}` : ""}.${unbacked}`;
}

/** Higher for what a reader should see first. */
export function urgencyOf(deed: Deed, dossier: Dossier): number {
  const flags = flagsOn(dossier, deed);
  if (flags.some(({ kind }) => kind === "duplicate_effect")) return 3;
  return flags.length > 0 ? 2 : Number(deed.action.state !== "completed");
}
