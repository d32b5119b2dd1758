import { hash } from "node:crypto";
import type { Money } from "@/sdk/src/contract";
import type { Lesson, LoggedEffect, LoggedRefund, Revision } from "./model";

// Times are left out of both, so that a file read in another zone changes nothing.

const gistOf = (reference: string | undefined, amount: Money | undefined, isBack: boolean): string =>
  `${reference} ${amount?.minor} ${amount?.currency} ${isBack}`;

const gistOfEffects = (effects: readonly LoggedEffect[]): string =>
  effects
    .map(({ reference, amount, standing }) => gistOf(reference, amount, !standing))
    .sort()
    .join();

function revise(action: LoggedRefund, before: LoggedEffect[], lessons: readonly Lesson[]): Revision {
  const gist = ({ reference, amount, reversal }: Lesson): string => gistOf(reference, amount, reversal);
  const tell = [...lessons];
  const retract: number[] = [];
  for (const told of action.told ?? []) {
    const place = tell.findIndex((lesson) => gist(lesson) === gist(told));
    if (place < 0) retract.push(told.seq);
    else tell.splice(place, 1);
  }
  return { actionKey: action.key, retract, tell, before, after: action.effects };
}

/** Sets all that the rows say of each action against what statements have already told the log of it. */
export function revisionsOf(
  actions: readonly LoggedRefund[],
  lessons: ReadonlyMap<LoggedRefund, Lesson[]>,
): Revision[] {
  return actions
    .flatMap((action) => {
      const { current, effects } = action;
      if (!current || gistOfEffects(current) === gistOfEffects(effects)) return [];
      return revise(action, current, lessons.get(action) ?? []);
    })
    .filter(({ retract, tell }) => retract.length + tell.length > 0);
}

/** What some revisions come to. */
export interface Change {
  events: number;
  /** The earlier events that they take back. */
  retracted: number;
  /** How much more, or less, the log then says was paid. */
  paid: Money[];
  version: string;
}

export const paidBy = (effects: readonly LoggedEffect[]): Money[] =>
  effects.flatMap(({ amount, standing }) => (standing && amount ? amount : []));

export function changeOf(revisions: readonly Revision[]): Change {
  const paid = new Map<string, number>();
  let [events, retracted] = [0, 0];
  for (const { retract, tell, before, after } of revisions) {
    events += tell.length + Number(retract.length > 0);
    retracted += retract.length;
    for (const { minor, currency } of paidBy(before)) paid.set(currency, (paid.get(currency) ?? 0) - minor);
    for (const { minor, currency } of paidBy(after)) paid.set(currency, (paid.get(currency) ?? 0) + minor);
  }
  const gists = revisions.map(({ actionKey, before, after }) => actionKey + [before, after].map(gistOfEffects));
  return {
    events,
    retracted,
    paid: [...paid].flatMap(([currency, minor]) => (minor === 0 ? [] : { minor, currency })),
    version: hash("sha256", gists.sort().join(), "base64url").slice(0, 16),
  };
}
