import { orNotFound } from "@/app/or-not-found";
import { currentCaller } from "@/app/session";
import { csvResponse } from "@/lib/server/csv";
import { everyLine, LINE_COLUMNS } from "@/lib/server/finance/lines";
import { getRun } from "@/lib/server/finance/runs";

export async function GET(_: Request, { params }: { params: Promise<{ id: string }> }): Promise<Response> {
  const caller = await currentCaller("finance:read");
  const run = await getRun(caller, (await params).id).catch(orNotFound);
  return csvResponse(`statement-${run.fromDay}-to-${run.toDay}`, LINE_COLUMNS, everyLine(caller, run));
}
