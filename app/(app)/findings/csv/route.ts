import type { NextRequest } from "next/server";
import { currentCaller } from "@/app/session";
import { csvResponse } from "@/lib/server/csv";
import { FINDING_COLUMNS } from "@/lib/server/findings/columns";
import { findingFilterSchema } from "@/lib/server/findings/filter";
import { listFindings } from "@/lib/server/findings/list";
import { everyItem } from "@/lib/server/paging";
import { readList } from "@/lib/server/reads/filters";

export async function GET(request: NextRequest): Promise<Response> {
  const caller = await currentCaller("log:read");
  const { filter } = readList(findingFilterSchema, Object.fromEntries(request.nextUrl.searchParams));
  const rows = everyItem((paging) => listFindings(caller, filter, paging));
  return csvResponse("findings", FINDING_COLUMNS, rows);
}
