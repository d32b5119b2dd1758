import { addMs, timeAt } from "@/lib/domain/envelope";
import type { Trial } from "@/lib/domain/trial/report";
import { formatCount } from "@/lib/domain/words";
import { authorize, type Caller } from "@/lib/server/platform/caller";
import { Refusal } from "@/lib/server/platform/errors";
import { tryRulesInForce } from "../catalogue/trial";
import type { Incident } from "./incident";
import { MOST_AT_ONCE, memberKeys } from "./members";
import { measureReach } from "./reach";

export type IncidentTrial = Trial & { version: number };

/** What today's rules and limits would have made of an incident's actions. Null if it has none. */
export async function tryIncident(caller: Caller, incident: Incident): Promise<IncidentTrial | null> {
  authorize(caller, "log:read");
  const [{ first, last }, keys] = await Promise.all([measureReach(caller, incident), memberKeys(caller, incident)]);
  if (!first || !last) return null;
  if (keys.length > MOST_AT_ONCE) {
    throw new Refusal(413, "too_large", `A trial takes an incident of up to ${formatCount(MOST_AT_ONCE)} actions.`);
  }
  const members = new Set(keys);
  return tryRulesInForce(caller, { from: first, to: addMs(timeAt(last), 1), only: (_, { key }) => members.has(key) });
}
