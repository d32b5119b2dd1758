import type { Money, State } from "@/sdk/src/contract";
import { QUESTION_IDS, QUESTIONS, type QuestionId } from "./questions";
import { bitsOf, type Trait, WAITS } from "./traits";

// Each figure about the agents is a selection of actions. The same selection sums the roll-up's cells here, and is
// the query of the list that the figure opens, so the two cannot disagree.

/** Its names are those of the list of actions. */
export type Selection = {
  read?: boolean;
  gated?: boolean;
  state?: readonly State[];
  is?: readonly Trait[];
  is_not?: readonly Trait[];
  currency?: string;
};

/** Actions that no selection can tell apart, summed. */
export interface Cell {
  read: boolean;
  gated: boolean;
  state: State;
  traits: number;
  currency: string;
  actions: number;
  askedMinor: number;
  paidMinor: number;
}

function selected<Some extends Cell>(cells: readonly Some[], selection: Selection): Some[] {
  const { read, gated, state, currency } = selection;
  const [has, lacks] = [bitsOf(selection.is ?? []), bitsOf(selection.is_not ?? [])];
  return cells.filter(
    (cell) =>
      (cell.traits & has) === has &&
      (cell.traits & lacks) === 0 &&
      (read ?? cell.read) === cell.read &&
      (gated ?? cell.gated) === cell.gated &&
      (currency ?? cell.currency) === cell.currency &&
      (state?.includes(cell.state) ?? true),
  );
}

export const countOf = (cells: readonly Cell[], selection: Selection): number =>
  selected(cells, selection).reduce((sum, { actions }) => sum + actions, 0);

export type Sum = Money & { actions: number };

/** By currency, the one with the most actions first. */
export function sumsOf(cells: readonly Cell[], selection: Selection, amount: "askedMinor" | "paidMinor"): Sum[] {
  const sums = new Map<string, Sum>();
  for (const cell of selected(cells, selection)) {
    const { currency } = cell;
    const { minor = 0, actions = 0 } = sums.get(currency) ?? {};
    sums.set(currency, { currency, minor: minor + cell[amount], actions: actions + cell.actions });
  }
  return [...sums.values()]
    .filter(({ minor }) => minor !== 0)
    .sort((a, b) => b.actions - a.actions || a.currency.localeCompare(b.currency));
}

export const CHANGES = { read: false } as const satisfies Selection;
export const WENT_THROUGH = { ...CHANGES, state: ["completed", "reconciled"] } as const satisfies Selection;

const withNoFinding = (...state: State[]): Selection => ({ ...CHANGES, state, is_not: ["with_finding"] });

/** Every change is in exactly one of these. */
export const CHANGE_OUTCOMES = {
  through: { label: "Went through", rows: withNoFinding(...WENT_THROUGH.state) },
  stopped: { label: "Denied or expired", rows: withNoFinding("denied", "expired", "superseded") },
  failed: { label: "Failed or undone", rows: withNoFinding("failed", "reversed") },
  open: {
    label: "Under way",
    rows: withNoFinding("proposed", "awaiting_approval", "approved", "started", "pending", "unknown"),
  },
  finding: { label: "With a finding", rows: { ...CHANGES, is: ["with_finding"] } },
} as const satisfies Record<string, { label: string; rows: Selection }>;
export type ChangeOutcome = keyof typeof CHANGE_OUTCOMES;

const GATED = { ...CHANGES, gated: true } as const satisfies Selection;

/** What the gate held or prevented. A change that was held and then denied is in two of them. */
export const GATE_STOPS = {
  held: { label: "Held for a person", rows: { ...GATED, is: ["needed_person"] } },
  denied_by_person: { label: "Denied by a person", rows: { ...GATED, state: ["denied"], is: ["denied_by_person"] } },
  denied_by_rule: {
    label: "Denied by a rule, limit or pause",
    rows: { ...GATED, state: ["denied"], is_not: ["denied_by_person"] },
  },
  expired: { label: "Expired before it ran", rows: { ...GATED, state: ["expired"] } },
  refused: { label: "Refused a start or a repeat", rows: { ...GATED, is: ["refused"] } },
} as const satisfies Record<string, { label: string; rows: Selection }>;

export interface Rate {
  label: string;
  /** What it is a share of. */
  whole: Selection;
  part: Selection;
}

const rate = (label: string, whole: Selection, part: Selection): Rate => ({
  label,
  whole,
  part: { ...whole, ...part },
});

function rateOfQuestion(id: QuestionId): [QuestionId, Rate] {
  const { title, trait, ofReadsToo } = QUESTIONS[id];
  return [id, rate(title, ofReadsToo ? {} : CHANGES, { is: [trait] })];
}

export const RATES = {
  unattended: rate("Ran with no person", WENT_THROUGH, { is_not: ["needed_person"] }),
  "with-finding": rate("With a finding", CHANGES, { is: ["with_finding"] }),
  failed: rate("Failed", CHANGES, { state: ["failed"] }),
  "denied-by-person": rate("Denied by a person", CHANGES, { is: ["denied_by_person"] }),
  ...(Object.fromEntries(QUESTION_IDS.map(rateOfQuestion)) as Record<QuestionId, Rate>),
};
export type RateId = keyof typeof RATES;

export interface Share {
  count: number;
  of: number;
}

export const shareIn = (cells: readonly Cell[], id: RateId): Share => ({
  count: countOf(cells, RATES[id].part),
  of: countOf(cells, RATES[id].whole),
});

export const fractionOf = ({ count, of }: Share): number | undefined => (of > 0 ? count / of : undefined);

export type Wait = (typeof WAITS)[number];

export const decidedIn = ({ trait }: Wait): Selection => ({ ...CHANGES, is: [trait] });

/** How many changes a person decided, and the band that holds the median wait. */
export function waitsIn(cells: readonly Cell[]): { decided: number; counts: number[]; median?: Wait } {
  const counts = WAITS.map((wait) => countOf(cells, decidedIn(wait)));
  const decided = counts.reduce((sum, count) => sum + count, 0);
  let sofar = 0;
  const median = WAITS.find((_, place) => {
    sofar += counts[place] ?? 0;
    return sofar > 0 && 2 * sofar >= decided;
  });
  return { decided, counts, median };
}
