import { orNotFound } from "@/app/or-not-found";
import { currentCaller } from "@/app/session";
import { everyLine, LINE_COLUMNS } from "@/lib/server/features/finance/lines";
import { getRun } from "@/lib/server/features/finance/runs";
import { csvResponse } from "@/lib/server/platform/csv";

export async function GET(_: Request, { params }: { params: Promise<{ id: string }> }): Promise<Response> {
  const caller = await currentCaller("finance:read");
  const run = await getRun(caller, (await params).id).catch(orNotFound);
  return csvResponse(`statement-${run.fromDay}-to-${run.toDay}`, LINE_COLUMNS, everyLine(caller, run));
}
