import type { NextRequest } from "next/server";
import { currentCaller } from "@/app/session";
import { errorResponse } from "@/lib/api/http";
import { exportOversight, OVERSIGHT_COLUMNS } from "@/lib/server/features/oversight/export";
import { daysOf } from "@/lib/server/features/oversight/oversight";
import { csvResponse } from "@/lib/server/platform/csv";
import { paramsOf, periodSchema, readList } from "@/lib/server/platform/filters";

export async function GET(request: NextRequest): Promise<Response> {
  const caller = await currentCaller("log:export");
  const days = daysOf(readList(periodSchema, paramsOf(request.nextUrl.searchParams)).filter);
  try {
    return csvResponse(`oversight-${days.from}-to-${days.to}`, OVERSIGHT_COLUMNS, await exportOversight(caller, days));
  } catch (error) {
    return errorResponse(error);
  }
}
