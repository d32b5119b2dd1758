import type { Money } from "@/sdk/src/contract";
import type { LoosePart } from "../matching/loose-ends";
import type { Figure } from "./figures";

export type SealedRun = {
  id: string;
  account: string;
  from: string;
  to: string;
  format: string;
  matched: number;
  duplicates: number;
  /** Its other lines, each group with the event that explained it. */
  explained: { part: LoosePart; rows: number; seq: number }[];
};

/** What signing off a month puts in the log. */
export type MonthSeal = {
  month: string;
  time_zone: string;
  figures: Figure[];
  /** What duplicates were outstanding when the month began. */
  brought_forward: Money[];
  /** SHA-256 of the month's entries. */
  digest: string;
  /** The statements that it rests on. */
  runs: SealedRun[];
  /** What the signer let stand. */
  carried: { without_statement: { account: string; refunds: number }[]; unknowns: number; cases: number };
};
