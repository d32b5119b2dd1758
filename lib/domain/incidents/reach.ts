import type { Money, State } from "@/sdk/src/contract";
import { groupedBy } from "../collections";
import { moneyOf } from "../money";
import { totalsOf } from "../took-effect";
import { ACTION_STANDINGS, type ActionStanding, CUSTOMER_STANDINGS, type CustomerStanding } from "./model";

/** The changes of one stretch of time that are alike in these ways. */
export interface Slice {
  kind: string | null;
  state: State;
  gated: boolean;
  /** They took effect or still may, or were reversed since. */
  affects: boolean;
  standing: ActionStanding;
  currency: string | null;
  count: number;
  withFinding: number;
  withCustomer: number;
  minor: number;
  first: Date | null;
  last: Date | null;
}

export interface Sum {
  actions: number;
  /** Without what has been reversed. The largest first. */
  amounts: Money[];
}

type Group = Pick<Slice, "kind" | "standing" | "count" | "withFinding">;

export interface Reach extends Sum {
  reversed: number;
  /** Those whose outcome is not known yet. */
  unsettled: number;
  ungated: number;
  withFinding: number;
  withoutCustomer: number;
  byStanding: Record<ActionStanding, Sum>;
  byKind: (Sum & { kind: string | null; open: number })[];
  /** For `countAmong`. */
  groups: Group[];
  customers: number;
  customersByStanding: Record<CustomerStanding, number>;
  /** The changes that it names and that never ran, since the gate denied them or still holds them. */
  stopped: Sum;
  first?: string;
  last?: string;
  /** With no gaps, from the first action to the last. */
  bars: { from: number; to: number; counts: Record<ActionStanding, number> }[];
}

const total = (slices: readonly Slice[], measure: "count" | "withFinding" | "withCustomer" = "count"): number =>
  slices.reduce((sum, slice) => sum + slice[measure], 0);

export const largestFirst = (amounts: readonly Money[]): Money[] => amounts.toSorted((a, b) => b.minor - a.minor);

function sumOf(slices: readonly Slice[]): Sum {
  const standing = slices.flatMap(
    ({ state, minor, currency }) => (state !== "reversed" && moneyOf(minor, currency)) || [],
  );
  return { actions: total(slices), amounts: largestFirst(totalsOf(standing)) };
}

const recordOf = <Name extends string, Value>(names: readonly Name[], valueFor: (name: Name) => Value) =>
  Object.fromEntries(names.map((name) => [name, valueFor(name)])) as Record<Name, Value>;

const MOST_BARS = 100;

function barsOf(slices: readonly Slice[], first: number, last: number, sliceMs: number): Reach["bars"] {
  const start = Math.floor(first / sliceMs) * sliceMs;
  const barMs = sliceMs * Math.ceil((last - start + 1) / sliceMs / MOST_BARS);
  const bars = Array.from({ length: Math.floor((last - start) / barMs) + 1 }, (_, place) => ({
    from: start + place * barMs,
    to: start + (place + 1) * barMs,
    counts: recordOf(ACTION_STANDINGS, () => 0),
  }));
  for (const slice of slices) {
    const bar = bars[Math.floor((Number(slice.first) - start) / barMs)];
    if (bar) bar.counts[slice.standing] += slice.count;
  }
  return bars;
}

const UNSETTLED: readonly State[] = ["started", "pending", "unknown"];
const STOPPED: readonly State[] = ["denied", "awaiting_approval"];

export function reachOf(
  slices: readonly Slice[],
  customers: readonly { standing: CustomerStanding; count: number }[],
  sliceMs: number,
): Reach {
  const members = slices.filter(({ affects }) => affects);
  const first = members.reduce((least, slice) => Math.min(least, Number(slice.first)), Infinity);
  const last = members.reduce((most, slice) => Math.max(most, Number(slice.last)), -Infinity);
  const byKind = [...groupedBy(members, ({ kind }) => kind)].map(([kind, alike]) => {
    const open = alike.filter(({ standing }) => standing === "open");
    return { kind, ...sumOf(alike), open: total(open) };
  });
  return {
    ...sumOf(members),
    reversed: total(members.filter(({ state }) => state === "reversed")),
    unsettled: total(members.filter(({ state }) => UNSETTLED.includes(state))),
    ungated: total(members.filter(({ gated }) => !gated)),
    withFinding: total(members, "withFinding"),
    withoutCustomer: total(members) - total(members, "withCustomer"),
    byStanding: recordOf(ACTION_STANDINGS, (name) => sumOf(members.filter(({ standing }) => standing === name))),
    byKind: byKind.sort((a, b) => b.actions - a.actions || `${a.kind}`.localeCompare(`${b.kind}`)),
    groups: [...groupedBy(members, ({ kind, standing }) => `${standing} ${kind}`).values()].map((alike) => {
      const { kind, standing } = alike[0] as Slice;
      return { kind, standing, count: total(alike), withFinding: total(alike, "withFinding") };
    }),
    customers: customers.reduce((sum, { count }) => sum + count, 0),
    customersByStanding: recordOf(
      CUSTOMER_STANDINGS,
      (name) => customers.find((row) => row.standing === name)?.count ?? 0,
    ),
    stopped: sumOf(slices.filter(({ affects, gated, state }) => !affects && gated && STOPPED.includes(state))),
    ...(members.length > 0
      ? {
          first: new Date(first).toISOString(),
          last: new Date(last).toISOString(),
          bars: barsOf(members, first, last, sliceMs),
        }
      : { bars: [] }),
  };
}

/** How many of its actions a filter on its list leaves. */
export function countAmong(
  { groups }: Reach,
  { standing, kind, with_finding }: { standing?: ActionStanding; kind?: string[]; with_finding?: boolean },
): number {
  return groups
    .filter((group) => (standing ?? group.standing) === group.standing && (kind?.includes(group.kind ?? "") ?? true))
    .map(({ count, withFinding }) =>
      with_finding === undefined ? count : with_finding ? withFinding : count - withFinding,
    )
    .reduce((sum, count) => sum + count, 0);
}
