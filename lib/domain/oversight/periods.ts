import { addDays, type Day, dayOf, type Period } from "../trend";

const DAY = new Intl.DateTimeFormat("en-US", { dateStyle: "long", timeZone: "UTC" });
const MONTH = new Intl.DateTimeFormat("en-US", { month: "long", timeZone: "UTC" });

/** "December 1 – 31, 2026". */
export const daysInWords = ({ from, to }: Required<Period>): string => DAY.formatRange(new Date(from), new Date(to));

/** The periods that an auditor asks for most: the last 30 days, and the last whole month, quarter and year. */
export function reportingPeriods(today: Day): Record<string, Required<Period>> {
  const [year, month] = [new Date(today).getUTCFullYear(), new Date(today).getUTCMonth()];
  const months = (first: number, count: number) => ({
    from: dayOf(Date.UTC(year, first, 1)),
    to: dayOf(Date.UTC(year, first + count, 0)),
  });
  const [lastMonth, lastQuarter] = [months(month - 1, 1), months(month - (month % 3) - 3, 3)];
  return {
    "30 days": { from: addDays(today, -29), to: today },
    [MONTH.format(new Date(lastMonth.from))]: lastMonth,
    [`Q${new Date(lastQuarter.from).getUTCMonth() / 3 + 1}`]: lastQuarter,
    [`All of ${year - 1}`]: months(-12, 12),
  };
}
