import type { FindingKind, Money, State } from "@/sdk/src/contract";
import { type Action, isRead, standingEffects } from "../action";
import { valueAt } from "../collections";
import { formatMoney } from "../money";
import { sumInWords } from "../took-effect";
import { formatCount, listed } from "../words";
import { type Account, accountOf, amountOf } from "./account";
import { mentioned, thingOf, times } from "./phrases";
import { type Deed, type Dossier, type Flag, flagsOn } from "./record";

const MOST_LISTED = 6;

function severalEffects(action: Action, { times: count, each, totals }: Account): string[] {
  const numbers = new Map(action.attempts.map(({ key }, index) => [key, index + 1]));
  const named = standingEffects(action)
    .map((effect) => ({ effect, number: valueAt(numbers, effect.attemptKey) }))
    .sort((a, b) => (a.number ?? Infinity) - (b.number ?? Infinity) || 0)
    .slice(0, MOST_LISTED)
    .map(({ effect: { reference, amount }, number }) => {
      const notes = [!each && amount && formatMoney(amount), number && `from attempt ${number}`].filter(Boolean);
      return `${reference ?? "one with no reference"}${notes.length > 0 ? ` (${notes.join(", ")})` : ""}`;
    });
  if (count > MOST_LISTED) named.push(`${formatCount(count - MOST_LISTED)} more`);
  const sentences = [`It took effect ${times(count)}, as ${listed(named)}.`];
  const [total, ...inOtherCurrencies] = totals;
  if (!total) return sentences;
  const asked = inOtherCurrencies.length === 0 && action.amount?.currency === total.currency ? action.amount : total;
  const excess = { ...total, minor: total.minor - asked.minor };
  const more = excess.minor > 0 ? `, ${formatMoney(excess)} more than was asked for` : "";
  return [...sentences, `That is ${sumInWords(totals)} in all${more}.`];
}

/** ": $96.00 in all", or nothing if there are no amounts. */
export const inAll = ({ totals, atLeast }: { totals: Money[]; atLeast?: boolean }): string =>
  totals.length > 0 ? `: ${atLeast ? "at least " : ""}${sumInWords(totals)} in all` : "";

export function correctionText({ corrected }: Account): string {
  if (!corrected) return "";
  if (corrected.wholly) return " A correction has since undone it.";
  return ` A correction${corrected.totals.length > 0 ? ` of ${sumInWords(corrected.totals)}` : ""} has since been made.`;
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
  const account = accountOf(deed, dossier);
  const [effect] = standingEffects(action);
  const sentences = account.times > 1 ? severalEffects(action, account) : [];
  if (!effect) sentences.push(WITHOUT_EFFECT[action.state]);
  else if (account.times === 1) {
    const reference = effect.reference ? `, with the reference ${effect.reference}` : ", with no outside reference";
    sentences.push(`One ${thingOf({ ...action, amount: account.each })} took effect${reference}.`);
    if (account.insteadOf) sentences.push(`The amount asked for was ${formatMoney(account.insteadOf)}.`);
  }
  const twin = flagsOn(dossier, deed).find(({ kind }) => kind === "duplicate_effect")?.related;
  if (twin) sentences.push(`An earlier action, ${twin.id}, had already done the same.`);
  const { totals = [], atLeast } = account.repeated ?? {};
  if (totals.length > 0) sentences.push(`Together they come to ${atLeast ? "at least " : ""}${sumInWords(totals)}.`);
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

function outcomeText(deed: Deed, account: Account, flags: Flag[]): string {
  const { times: count, repeated, insteadOf } = account;
  const thing = thingOf({ ...deed.action, amount: amountOf(deed, account) });
  if (repeated) {
    const again = repeated.actions === 2 && count === 1 && !repeated.atLeast ? "a second time" : "again";
    return `The same ${thing} went through ${again}, as a separate action${inAll(repeated)}.`;
  }
  if (count > 1) return `The ${thing} went through ${times(count)}${inAll(account)}.`;
  const caveats = count > 0 ? flags.flatMap(({ kind }) => CAVEATS[kind] ?? []) : [];
  if (insteadOf) caveats.unshift(`in place of the ${formatMoney(insteadOf)} that was asked for`);
  return `${VERDICTS[deed.action.state](thing)}${caveats.length > 0 ? `, ${listed(caveats)}` : ""}.`;
}

/** What someone in a hurry needs to know. */
export function verdictOf(deed: Deed, dossier: Dossier): string {
  const flags = flagsOn(dossier, deed);
  const account = accountOf(deed, dossier);
  const unbacked = flags.some(({ kind }) => kind === "unbacked_receipt")
    ? " The customer holds a receipt that nothing backs."
    : "";
  return outcomeText(deed, account, flags) + correctionText(account) + unbacked;
}

/** Higher for what a reader should see first. */
export function urgencyOf(deed: Deed, dossier: Dossier): number {
  const flags = flagsOn(dossier, deed);
  if (flags.some(({ kind }) => kind === "duplicate_effect")) return 3;
  return flags.length > 0 ? 2 : Number(deed.action.state !== "completed");
}
