import { currentCaller } from "@/app/session";
import { errorResponse } from "@/lib/api/http";
import { monthReport, reportColumns } from "@/lib/server/features/finance/report";
import { csvResponse } from "@/lib/server/platform/csv";

export async function GET(request: Request): Promise<Response> {
  const caller = await currentCaller("finance:read");
  const query = new URL(request.url).searchParams;
  return monthReport(caller, query.get("month") ?? "", query.get("zone") ?? undefined).then(
    (report) => csvResponse(`refunds-${report.month}`, reportColumns(report), report.rows),
    errorResponse,
  );
}
