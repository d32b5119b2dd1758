import { currentCaller } from "@/app/session";
import { errorResponse } from "@/lib/api/http";
import { MEMBER_COLUMNS } from "@/lib/server/features/incidents/export";
import { getIncident } from "@/lib/server/features/incidents/incident";
import { listMembers } from "@/lib/server/features/incidents/members";
import { csvResponse } from "@/lib/server/platform/csv";
import { everyItem } from "@/lib/server/platform/paging";

export async function GET(_request: Request, { params }: { params: Promise<{ id: string }> }): Promise<Response> {
  const caller = await currentCaller("log:read");
  try {
    const incident = await getIncident(caller, (await params).id);
    const rows = everyItem((paging) => listMembers(caller, incident, {}, paging));
    return csvResponse(`${incident.id}-actions`, MEMBER_COLUMNS, rows);
  } catch (error) {
    return errorResponse(error);
  }
}
