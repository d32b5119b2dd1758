import { currentCaller } from "@/app/session";
import { CASE_COLUMNS, listCases } from "@/lib/server/features/finance/cases";
import { csvResponse } from "@/lib/server/platform/csv";
import { everyItem } from "@/lib/server/platform/paging";

export async function GET(): Promise<Response> {
  const caller = await currentCaller("finance:read");
  return csvResponse(
    "cases",
    CASE_COLUMNS,
    everyItem((paging) => listCases(caller, { all: true }, paging)),
  );
}
