import { monthJournal } from "@/lib/server/features/finance/journal";
import { booksOf } from "@/lib/server/features/finance/report";
import { csvResponse } from "@/lib/server/platform/csv";
import { monthExport } from "../../month-export";

export const GET = monthExport(async (caller, period) => {
  const { columns, lines } = await monthJournal(caller, await booksOf(caller, period));
  return csvResponse(`journal-${period.month}${period.seal ? "" : "-draft"}`, columns, lines);
});
