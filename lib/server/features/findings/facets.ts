import { count } from "drizzle-orm";
import { query } from "@/db/queries";
import { findings } from "@/db/schema/findings";
import { compiledByShape, type Shape } from "@/db/shapes";
import { storeOf } from "@/db/store";
import { countFacets, type Facets } from "@/lib/domain/facets";
import { authorize, type Caller } from "@/lib/server/platform/caller";
import { choicesOf } from "@/lib/server/platform/filters";
import {
  type FindingFilter,
  type FindingValues,
  findingValues,
  isFinanceCase,
  matchingFindings,
  putsMoneyAtRisk,
} from "./filter";

const readGroups = compiledByShape((given: Shape<FindingValues>) => {
  const { status, kind, ownerId } = findings;
  const each = query
    .select({ status, kind, ownerId, finance: isFinanceCase.as("finance"), atRisk: putsMoneyAtRisk.as("at_risk") })
    .from(findings)
    .where(matchingFindings(given))
    .as("each_finding");
  return query
    .select({
      status: each.status,
      kind: each.kind,
      ownerId: each.ownerId,
      finance: each.finance,
      atRisk: each.atRisk,
      count: count(),
    })
    .from(each)
    .groupBy(each.status, each.kind, each.ownerId, each.finance, each.atRisk);
});

/** The counts beside the list of findings. An owner is `me`, `none` or a colleague's id. */
export async function findingFacets(caller: Caller, filter: FindingFilter): Promise<Facets> {
  authorize(caller, "log:read");
  const { status, kind, owner, at_risk, finance, ...others } = filter;
  const ownerOf = (id: string | null): string => (id === caller.id ? "me" : (id ?? "none"));
  const groups = (await readGroups(storeOf(caller.workspace), await findingValues(caller, others))).map((group) => ({
    count: group.count,
    values: {
      status: [group.status],
      kind: [group.kind],
      owner: [ownerOf(group.ownerId)],
      at_risk: [`${group.atRisk}`],
      finance: [`${group.finance}`],
    },
  }));
  const owners = owner && [owner].flat().map(ownerOf);
  return countFacets(groups, choicesOf({ status, kind, owner: owners, at_risk, finance }));
}
