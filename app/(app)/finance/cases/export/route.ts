import { currentCaller } from "@/app/session";
import { csvResponse } from "@/lib/server/csv";
import { CASE_COLUMNS, CASES } from "@/lib/server/finance/cases";
import { listFindings } from "@/lib/server/findings/list";
import { everyItem } from "@/lib/server/paging";

export async function GET(): Promise<Response> {
  const caller = await currentCaller("finance:read");
  return csvResponse(
    "cases",
    CASE_COLUMNS,
    everyItem((paging) => listFindings(caller, CASES, paging)),
  );
}
