import { entryColumns, entryFilterSchema, listEntries } from "@/lib/server/features/finance/ledger";
import { csvResponse } from "@/lib/server/platform/csv";
import { readList } from "@/lib/server/platform/filters";
import { everyItem } from "@/lib/server/platform/paging";
import { monthExport } from "../../month-export";

export const GET = monthExport((caller, { month, span, zone }, params) => {
  const { filter } = readList(entryFilterSchema, params);
  const entries = everyItem((paging) => listEntries(caller, span, filter, paging));
  return csvResponse(`entries-${month}`, entryColumns(zone), entries);
});
