import { monthReport, reportColumns, reportCurrencies } from "@/lib/server/features/finance/report";
import { csvResponse } from "@/lib/server/platform/csv";
import { monthExport } from "../../month-export";

export const GET = monthExport(async (caller, { month, zone }) => {
  const report = await monthReport(caller, month, zone.name);
  return csvResponse(`report-${month}`, reportColumns(report), reportCurrencies(report));
});
