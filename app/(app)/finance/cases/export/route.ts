import { currentCaller } from "@/app/session";
import { CASE_COLUMNS, CASES } from "@/lib/server/features/finance/cases";
import { listFindings } from "@/lib/server/features/findings/list";
import { csvResponse } from "@/lib/server/platform/csv";
import { everyItem } from "@/lib/server/platform/paging";

export async function GET(): Promise<Response> {
  const caller = await currentCaller("finance:read");
  return csvResponse(
    "cases",
    CASE_COLUMNS,
    everyItem((paging) => listFindings(caller, CASES, paging)),
  );
}
