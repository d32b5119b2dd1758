import type { ControlTotal, Summary } from "./totals";

/** The parts of a run that someone must explain before its month is closed. */
export const LOOSE_PARTS = [
  "amount_differs",
  "only_in_log",
  "only_at_provider",
  "reversal_unmatched",
  "unknown",
  "unreadable",
] as const;
export type LoosePart = (typeof LOOSE_PARTS)[number];

/** For each part, the event that explained it and what the part then held. */
export type Explanations = Partial<Record<LoosePart, { seq: number; held: string }>>;

export interface LooseEnd {
  part: LoosePart;
  rows: number;
  /** Its count and sums. An explanation lapses when they change. */
  held: string;
  explainedSeq?: number;
}

interface Reconciled {
  summary: Summary;
  file: { control: ControlTotal[]; unreadableRows: number };
  explained: Explanations;
}

function contentOf(part: LoosePart, { summary, file }: Reconciled): [rows: number, sums: unknown[]] {
  if (part === "unreadable") return [file.unreadableRows, []];
  if (part === "only_in_log") {
    return [summary.counts[part], summary.totals.flatMap((one) => (one[part] ? [one.currency, one[part]] : []))];
  }
  const totals = [...summary.control, ...file.control].filter((total) => total.part === part);
  return [totals.reduce((sum, { rows }) => sum + rows, 0), totals.flatMap(({ currency, minor }) => [currency, minor])];
}

export function looseEndsOf(run: Reconciled): LooseEnd[] {
  return LOOSE_PARTS.flatMap((part) => {
    const [rows, sums] = contentOf(part, run);
    const held = [rows, ...sums].join(" ");
    const explained = run.explained[part];
    return rows > 0 ? { part, rows, held, explainedSeq: explained?.held === held ? explained.seq : undefined } : [];
  });
}
