import { count, max, min, sql } from "drizzle-orm";
import { query } from "@/db/queries";
import { actions } from "@/db/schema/read";
import { compiledByShape, type Shape } from "@/db/shapes";
import { summing } from "@/db/store";
import { DAY_MS, HOUR_MS, MINUTE_MS } from "@/lib/domain/durations";
import { type Reach, reachOf } from "@/lib/domain/incidents/reach";
import { countedCurrency, countedMinor } from "@/lib/server/core/limits/counted";
import { authorize, type Caller } from "@/lib/server/platform/caller";
import { ITS_CUSTOMER } from "../findings/subject";
import { AFFECTS, inIncident } from "../reads/incident-set";
import { actionMark, actionStanding, customersIn, marksAction, type Scoped, type Values, valuesOf } from "./standings";

const readSlices = compiledByShape((given: Shape<Values & { sliceS: number }>) => {
  const by = {
    kind: actions.kind,
    state: actions.state,
    gated: actions.gated,
    affects: sql<boolean>`${AFFECTS}`,
    standing: actionStanding,
    currency: countedCurrency,
    slice: sql`floor(date_part('epoch', ${actions.at}) / ${given.sliceS})`,
  };
  return query
    .select({
      ...by,
      count: count(),
      withFinding: count(actions.findingKinds),
      withCustomer: count(ITS_CUSTOMER.customerKey),
      minor: sql<number>`coalesce(sum(${countedMinor}), 0)::float8`,
      first: min(actions.at),
      last: max(actions.at),
    })
    .from(actions)
    .leftJoin(actionMark, marksAction(given))
    .where(inIncident(given))
    .groupBy(...Object.keys(by).map((_, place) => sql.raw(`${place + 1}`)));
});

const readCustomerCounts = compiledByShape((given: Shape<Values>) => {
  const customers = customersIn(given);
  return query.select({ standing: customers.standing, count: count() }).from(customers).groupBy(customers.standing);
});

/** How finely to slice an incident of up to this length. Any longer one goes by UTC days. */
const GRAINS = [
  { upToMs: 4 * HOUR_MS, sliceMs: MINUTE_MS },
  { upToMs: DAY_MS, sliceMs: 15 * MINUTE_MS },
  { upToMs: 4 * DAY_MS, sliceMs: HOUR_MS },
];

/** How far an incident reaches, and how far the work on it has come. It reads the incident's own days only. */
export async function measureReach(caller: Caller, incident: Scoped): Promise<Reach> {
  authorize(caller, "log:read");
  const store = summing(caller.workspace);
  const values = await valuesOf(caller.workspace, incident);
  const { incidentSince: since = 0, incidentBefore: before = Infinity } = values;
  const spanMs = Math.min(Number(before), Date.now()) - Number(since);
  const sliceMs = GRAINS.find(({ upToMs }) => spanMs <= upToMs)?.sliceMs ?? DAY_MS;
  // One at a time, since each can keep a core busy, and the gate needs one.
  const slices = await readSlices(store, { ...values, sliceS: sliceMs / 1000 });
  return reachOf(slices, await readCustomerCounts(store, values), sliceMs);
}

/** One after the other, so that a page of large incidents leaves connections for others. */
export function measureEach<Incident extends Scoped>(
  caller: Caller,
  incidents: readonly Incident[],
): { incident: Incident; reach: Promise<Reach> }[] {
  let last: Promise<unknown> = Promise.resolve();
  return incidents.map((incident) => {
    const reach = last.then(() => measureReach(caller, incident));
    last = reach.catch(() => {});
    return { incident, reach };
  });
}
