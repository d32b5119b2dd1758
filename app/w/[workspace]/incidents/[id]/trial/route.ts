import { jsonRoute } from "@/app/json-route";
import { getIncident } from "@/lib/server/features/incidents/incident";
import { tryIncident } from "@/lib/server/features/incidents/trial";

export const GET = jsonRoute<{ id: string }>(async (caller, { id }) =>
  tryIncident(caller, await getIncident(caller, id)),
);
