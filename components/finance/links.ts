import { type Query, withQuery } from "@/lib/links";

export const financeLinks = {
  run: (id: string, query?: Query): string => withQuery(`/finance/runs/${id}`, query),
  case: (id: string): string => `/finance/cases/${id}`,
};
