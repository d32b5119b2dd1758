import type { Money } from "@/sdk/src/contract";
import { valueAt } from "../collections";
import { type TookEffect, tookEffect, totalsOf } from "../took-effect";
import type { Deed, Dossier, Flag } from "./record";

/** What took effect, with what other actions add to that. The headline and the sentence to copy both read it. */
export interface Account extends TookEffect {
  /** Earlier actions had done the same. */
  repeated?: Repeated;
  /** Corrections of it have taken effect. */
  corrected?: { totals: Money[]; wholly: boolean };
}

interface Repeated {
  /** This action and the earlier ones, and all that they paid. */
  actions: number;
  totals: Money[];
  /** There may be still earlier ones, in other traces. */
  atLeast: boolean;
}

const twinIn = ({ flags }: Dossier, actionId: string): Flag["related"] | undefined =>
  flags.get(actionId)?.find(({ kind, status }) => kind === "duplicate_effect" && status !== "cleared")?.related;

/** Each duplicate's finding names the twin before it. */
function repeated(deed: Deed, dossier: Dossier, own: Money[]): Repeated | undefined {
  const earlier = new Map<string, NonNullable<Flag["related"]>>();
  for (let twin = twinIn(dossier, deed.id); twin && !earlier.has(twin.id); twin = twinIn(dossier, twin.id)) {
    earlier.set(twin.id, twin);
  }
  const twins = [...earlier.values()];
  const first = twins.at(-1);
  if (!first) return undefined;
  return {
    actions: twins.length + 1,
    totals: own.length > 0 ? totalsOf([...own, ...twins.map(({ paid }) => paid)]) : [],
    atLeast: first.isDuplicate && !dossier.flags.has(first.id),
  };
}

function corrected({ action }: Deed, dossier: Dossier, { times, totals }: TookEffect): Account["corrected"] {
  const made = valueAt(dossier.corrections, action.key)?.filter(
    ({ state }) => state === "completed" || state === "reconciled",
  );
  if (times === 0 || !made?.length) return undefined;
  const back = totalsOf(made.map(({ paid }) => paid && { ...paid, minor: Math.abs(paid.minor) }));
  const isBack = ({ minor, currency }: Money): boolean =>
    back.some((sum) => sum.currency === currency && sum.minor >= Math.abs(minor));
  // With no amounts to go by, each correction undoes one effect.
  return { totals: back, wholly: back.length > 0 && totals.length > 0 ? totals.every(isBack) : made.length >= times };
}

export function accountOf(deed: Deed, dossier: Dossier): Account {
  const took = tookEffect(deed.action);
  return {
    ...took,
    repeated: took.times > 0 ? repeated(deed, dossier, took.totals) : undefined,
    corrected: corrected(deed, dossier, took),
  };
}

/** The amount that names the action: what each effect came to, or until there is one, what was asked for. */
export function amountOf({ action }: Deed, { times, each }: Account): Money | undefined {
  if (times > 0) return each;
  return action.state === "reversed" && action.effects.length === 1 ? action.effects[0]?.amount : action.amount;
}
