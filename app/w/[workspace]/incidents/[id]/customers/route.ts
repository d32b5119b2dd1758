import type { NextRequest } from "next/server";
import { currentCaller } from "@/app/session";
import { errorResponse } from "@/lib/api/http";
import { exportCustomers } from "@/lib/server/features/incidents/export";
import { getIncident } from "@/lib/server/features/incidents/incident";
import { csvResponse } from "@/lib/server/platform/csv";

/** `logged` names the event in which the caller has just logged an export with contact details. */
export async function GET(request: NextRequest, { params }: { params: Promise<{ id: string }> }): Promise<Response> {
  const caller = await currentCaller("log:read");
  const logged = request.nextUrl.searchParams.get("logged");
  try {
    const incident = await getIncident(caller, (await params).id);
    const { columns, rows } = await exportCustomers(caller, incident, logged === null ? undefined : Number(logged));
    return csvResponse(`${incident.id}-customers`, columns, rows);
  } catch (error) {
    return errorResponse(error);
  }
}
