import { storeOf } from "@/db/store";
import { aliasOf } from "@/lib/domain/envelope";
import { type IncidentFilter, type PauseTarget, pausesFor, takesIn } from "@/lib/domain/incidents/model";
import { authorize, type Caller } from "@/lib/server/platform/caller";
import { invalid } from "@/lib/server/platform/errors";
import { keysOf } from "@/lib/server/platform/keys";
import { listPauses, type PauseReply, pause } from "../pauses/pauses";
import type { Incident } from "./incident";
import { refuseIfTaken, sizeSeen } from "./steps";

export interface Stop {
  /** The pauses in force that hold what the incident names. */
  pauses: PauseReply[];
  /** What would have to be paused to hold the rest. */
  unpaused: PauseTarget[];
}

/** Whether more of the same can still pass the gate. */
export async function stopOf(caller: Caller, filter: IncidentFilter | null, pauseId?: string | null): Promise<Stop> {
  const inForce = await listPauses(caller);
  const own = inForce.find(({ id }) => id === pauseId);
  if (own) return { pauses: [own], unpaused: [] };
  const sealed = <Named extends { tenant_id?: string | null }>(named: Named): Named => ({
    ...named,
    tenant_id: named.tenant_id && aliasOf(keysOf(caller.workspace).id(named.tenant_id)),
  });
  // A limit's pause holds only what its limit covers, which may be less than it names.
  const holding = (target: PauseTarget): PauseReply[] =>
    inForce.filter((one) => !one.limit && takesIn(sealed(one), sealed(target)));
  const targets = pausesFor(filter);
  return {
    pauses: [...new Set(targets.flatMap(holding))],
    unpaused: targets.filter((target) => holding(target).length === 0),
  };
}

/** Pauses what an incident names. */
export async function stopIncident(
  caller: Caller,
  incident: Incident,
  then?: PauseReply["then"],
  basedOn?: string,
): Promise<void> {
  authorize(caller, "tools:pause");
  await refuseIfTaken(storeOf(caller.workspace), incident.id, ["incident.scoped"], sizeSeen(basedOn));
  const { pauses, unpaused } = await stopOf(caller, incident.filter, incident.pauseId);
  if (pauses.length + unpaused.length === 0) throw invalid("This incident names nothing that a pause could hold.");
  for (const target of unpaused) await pause(caller, { ...target, then, reason: `Incident: ${incident.title}` });
}
