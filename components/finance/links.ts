import type { EntryType } from "@/lib/domain/ledger/entries";
import { type Query, withQuery } from "@/lib/links";

export type MonthQuery = { month: string; zone?: string };

export type LedgerQuery = MonthQuery & {
  type?: EntryType[];
  kind?: string;
  account?: string;
  currency?: string;
  adjusts?: boolean;
  /** All entries up to the month's end, in place of the month's own. */
  to_date?: boolean;
  cursor?: string;
};

export const financeLinks = {
  run: (id: string, query?: Query): string => withQuery(`/finance/runs/${id}`, query),
  case: (id: string): string => `/finance/cases/${id}`,
  report: (query: MonthQuery & { currency?: string }): string => withQuery("/finance/report", query),
  ledger: (query: LedgerQuery): string => withQuery("/finance/ledger", query),
  close: (query: MonthQuery): string => withQuery("/finance/close", query),
  closeReport: (month: string): string => `/finance/closes/${month}`,
  journal: (query: MonthQuery): string => withQuery("/finance/close/journal", query),
};
