import { count, desc } from "drizzle-orm";
import { onlyRow, query } from "@/db/queries";
import { findings } from "@/db/schema/findings";
import { compiledByShape, type Shape } from "@/db/shapes";
import { plannedAfresh } from "@/db/store";
import { type ListSummary, rhythmOf } from "@/lib/domain/slots";
import { authorize, type Caller } from "@/lib/server/platform/caller";
import { edgesValue, extentIn, MOST_SUMMED, slotOf, slotsFor } from "@/lib/server/platform/rhythm";
import { type FindingFilter, type FindingValues, findingValues, matchingFindings, putsMoneyAtRisk } from "./filter";

const readExtent = compiledByShape((given: Shape<FindingValues>) =>
  query.select(extentIn(findings.at)).from(findings).where(matchingFindings(given)),
);

const readSlots = compiledByShape((given: Shape<FindingValues & { edges: string }>) => {
  const each = query
    .select({ slot: slotOf(findings.at, given.edges).as("slot"), atRisk: putsMoneyAtRisk.as("at_risk") })
    .from(findings)
    .where(matchingFindings(given))
    .orderBy(desc(findings.at))
    .limit(MOST_SUMMED)
    .as("each_finding");
  return query
    .select({ slot: each.slot, atRisk: each.atRisk, count: count() })
    .from(each)
    .groupBy(each.slot, each.atRisk);
});

/** The chart over the list of findings. */
export async function summarizeFindings(caller: Caller, filter: FindingFilter, zone: string): Promise<ListSummary> {
  authorize(caller, "log:read");
  const [store, values] = [plannedAfresh(caller.workspace), await findingValues(caller, filter)];
  const slots = slotsFor(filter, onlyRow(await readExtent(store, values)), zone);
  if (!slots) return {};
  const groups = await readSlots(store, { ...values, edges: edgesValue(slots) });
  const series = groups.map(({ atRisk, ...group }) => ({ ...group, series: atRisk ? "about_money" : "other" }));
  return { rhythm: rhythmOf(slots, series, MOST_SUMMED) };
}
