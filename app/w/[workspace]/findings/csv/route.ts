import type { NextRequest } from "next/server";
import { currentCaller } from "@/app/session";
import { findingColumns } from "@/lib/server/features/findings/columns";
import { findingFilterSchema } from "@/lib/server/features/findings/filter";
import { listFindings } from "@/lib/server/features/findings/list";
import { csvResponse } from "@/lib/server/platform/csv";
import { paramsOf, readList } from "@/lib/server/platform/filters";
import { everyItem } from "@/lib/server/platform/paging";

export async function GET(request: NextRequest): Promise<Response> {
  const caller = await currentCaller("log:read");
  const { filter } = readList(findingFilterSchema, paramsOf(request.nextUrl.searchParams));
  const rows = everyItem((paging) => listFindings(caller, filter, paging));
  return csvResponse("findings", findingColumns(caller.workspace), rows);
}
