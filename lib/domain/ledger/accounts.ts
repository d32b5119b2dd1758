import type { Catalogue } from "../catalogue";
import { REFUND_KIND } from "../matching/model";
import { compareText } from "../order";

/** The provider account of every tool that names none. */
export const DEFAULT_ACCOUNT = "default";

/** The kinds that the books follow unasked. A tool of any other kind joins them by naming an account. */
export const MONEY_KINDS = [REFUND_KIND, "credit", "voucher", "payout"];

interface OfTool {
  tool?: string | null;
  operation?: string | null;
  kind?: string | null;
}

/** The account that an action's money leaves, by today's catalogue. Undefined if it pays nothing out. */
export function accountOf(catalogue: Catalogue, { tool, operation, kind }: OfTool): string | undefined {
  const named = tool ? catalogue.find(tool, operation ?? undefined)?.entry.account : undefined;
  return named ?? (kind && MONEY_KINDS.includes(kind) ? DEFAULT_ACCOUNT : undefined);
}

/** The accounts that a statement may be of. */
export function statementAccounts({ entries }: Catalogue): string[] {
  const accounts = entries.flatMap(({ kind, account = DEFAULT_ACCOUNT }) => (kind === REFUND_KIND ? account : []));
  return accounts.length > 0 ? [...new Set(accounts)].sort(compareText) : [DEFAULT_ACCOUNT];
}
