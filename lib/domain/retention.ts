import { plural } from "./words";

/** Days from when an event was recorded. Null keeps the layer until it is erased. */
export type Retention = { evidence_days: number | null; detail_days: number | null };

export const DEFAULT_RETENTION: Retention = { evidence_days: 60, detail_days: null };

export const MAX_RETENTION_DAYS = 36_500;

const lengthOf = (days: number | null): number => days ?? Number.POSITIVE_INFINITY;

const periodInWords = (days: number | null): string => (days === null ? "until erased" : `for ${plural(days, "day")}`);

export const retentionInWords = ({ evidence_days, detail_days }: Retention): string =>
  `evidence ${periodInWords(evidence_days)} and detail ${periodInWords(detail_days)}`;

export const shortens = (from: Retention, to: Retention): boolean =>
  lengthOf(to.evidence_days) < lengthOf(from.evidence_days) || lengthOf(to.detail_days) < lengthOf(from.detail_days);

export function problemWith({ evidence_days, detail_days }: Retention): string | undefined {
  const isPeriod = (days: number | null): boolean =>
    days === null || (Number.isInteger(days) && days >= 1 && days <= MAX_RETENTION_DAYS);
  if (!isPeriod(evidence_days) || !isPeriod(detail_days))
    return `A period is a whole number of days, from 1 to ${MAX_RETENTION_DAYS}.`;
  // An erasure finds a person's evidence through its detail.
  if (lengthOf(evidence_days) > lengthOf(detail_days))
    return "Evidence cannot be kept longer than detail. Shorten it too.";
  return undefined;
}
