import { z } from "zod";
import { type JournalLine, journalOf } from "@/lib/domain/ledger/journal";
import { settingsOf } from "@/lib/server/core/log/settings";
import { change, staffEvent } from "@/lib/server/core/write/change";
import { authorize, type Caller } from "@/lib/server/platform/caller";
import type { CsvColumns } from "@/lib/server/platform/csv";
import { checked } from "@/lib/server/platform/input";
import { refuseIfMoved, versionOf } from "@/lib/server/platform/versions";
import type { Books } from "./report";

const SETTING = "journal_accounts";

/** What the accounting system calls each of the ledger's accounts. */
const Names = z.record(
  z.string().max(200),
  z
    .string()
    .trim()
    .max(200, "Keep an account's name to 200 characters.")
    .regex(/^[^\p{Cc}\p{Cs}]*$/u, "An account's name must be printable."),
);
export type Names = z.infer<typeof Names>;

export async function journalNames(caller: Caller): Promise<{ names: Names; version: string }> {
  authorize(caller, "finance:read");
  const names = Names.catch({}).parse((await settingsOf(caller.workspace)).values[SETTING]);
  return { names, version: versionOf(names) };
}

/** An empty name goes back to the ledger's own. Accounts that are not mentioned keep theirs. */
export async function nameAccounts(caller: Caller, given: unknown, basedOn?: string): Promise<void> {
  authorize(caller, "finance:work");
  const changes = checked(Names, given);
  await change(caller, async (book) => {
    const { names, version } = await journalNames(caller);
    await refuseIfMoved(basedOn, version, () => ({ what: "Someone has renamed the journal's accounts meanwhile." }));
    book.setSetting(SETTING, Object.fromEntries(Object.entries({ ...names, ...changes }).filter(([, name]) => name)));
    book.append(staffEvent(caller, "journal.configured", {}));
  });
}

/** One balanced journal for each currency, dated the month's last day. A month that is not closed is marked a draft. */
export async function monthJournal(
  caller: Caller,
  { month, to, figures, seal }: Books,
): Promise<{ columns: CsvColumns<JournalLine>; lines: JournalLine[] }> {
  const { names } = await journalNames(caller);
  const columns: CsvColumns<JournalLine> = {
    "Journal No": ({ currency }) => `${seal ? "DB" : "DRAFT"}-${month}-${currency}`,
    "Journal Date": () => to,
    "Account Name": ({ ledgerAccount }) => names[ledgerAccount] ?? ledgerAccount,
    Debits: ({ debit }) => debit,
    Credits: ({ credit }) => credit,
    Description: ({ description }) => description,
    Currency: ({ currency }) => currency,
  };
  return { columns, lines: journalOf(figures) };
}
