import { eq } from "drizzle-orm";
import { actions } from "@/db/schema/read";
import { byKey, storeOf } from "@/db/store";
import { aliasOf, type Key } from "@/lib/domain/envelope";
import { type IncidentFilter, MOST_CHOSEN } from "@/lib/domain/incidents/model";
import type { Reach } from "@/lib/domain/incidents/reach";
import { authorize, type Caller } from "@/lib/server/platform/caller";
import { filterText, type Params, readList } from "@/lib/server/platform/filters";
import { keysOf } from "@/lib/server/platform/keys";
import { readActionKeys } from "../reads/action-list";
import { actionFilterSchema } from "../reads/filters";
import { type GivenFilter, incidentFilterSchema, readableFilter, sealedFilter } from "./filter";
import { type Incident, openIncidentsOn } from "./incident";
import { measureReach } from "./reach";
import { findTraces } from "./work";

/** What a link to the form for a new incident proposes. */
export interface Draft {
  filter: IncidentFilter;
  /** By their aliases. */
  traces: string[];
  /** `trace`: the filter only suggests what is like it. `list`: the traces are those that a list showed. */
  from: "filter" | "trace" | "list";
  /** What the link said that is not used. */
  problems: string[];
}

const draftQuery = actionFilterSchema.extend({ trace: filterText.optional() });

/** Changes of the same kind by the same version as the action, or as one of the trace's. */
async function likeAction({ workspace }: Caller, keys: Key[]): Promise<GivenFilter> {
  for (const key of keys) {
    const [row] = await storeOf(workspace).select().from(byKey(actions)).where(eq(actions.key, key));
    const listed = (name: string | null | undefined) => (name && name !== "read" ? [name] : undefined);
    if (row) return { agent: listed(row.agentId), agent_version: listed(row.agentVersion), kind: listed(row.kind) };
  }
  return {};
}

/** Reads the actions list's own query, or `trace`. A list that an incident cannot follow gives its present traces. */
export async function draftIncident(caller: Caller, params: Params): Promise<Draft> {
  authorize(caller, "findings:work");
  const { workspace } = caller;
  const { filter: query, problems } = readList(draftQuery, params);
  const { trace, read: _, ...listed } = query;
  const { kind, ...followed } = Object.fromEntries(
    Object.entries(listed).filter(([name]) => name in incidentFilterSchema.shape),
  ) as GivenFilter;
  const others = Object.entries(listed).flatMap(([name, value]) =>
    name in incidentFilterSchema.shape || value === undefined ? [] : name,
  );
  const shown = (given: GivenFilter) => readableFilter(workspace, sealedFilter(workspace, given) ?? {});
  const filter = await shown({ ...followed, kind: kind?.filter((name) => name !== "read") });

  if (trace) {
    const found = await findTraces(workspace, [trace]);
    const like = await shown(await likeAction(caller, [keysOf(workspace).id(trace), ...found.values()]));
    return { filter: like, traces: [...found.keys()].map(aliasOf), from: "trace", problems };
  }
  if (others.length === 0) return { filter, traces: [], from: "filter", problems };
  const rows = await readActionKeys(caller, { ...listed, read: false }, { limit: MOST_CHOSEN });
  if (rows.length === 0 || rows.length > MOST_CHOSEN) {
    const why = `an incident cannot follow it, and the list has ${rows.length === 0 ? "no changes" : "too many actions"} to take as they are`;
    return { filter, traces: [], from: "filter", problems: [...problems, ...others.map((name) => `${name}: ${why}`)] };
  }
  const found = await findTraces(
    workspace,
    rows.map(({ key }) => aliasOf(key)),
  );
  return { filter, traces: [...found.keys()].map(aliasOf), from: "list", problems };
}

export interface Preview {
  reach: Reach;
  /** The open incidents on the same agent, version, tools and kinds. */
  alike: Pick<Incident, "id" | "title" | "openedAt" | "openedBy">[];
}

/** What an incident would hold, were it opened now. */
export async function previewIncident(
  caller: Caller,
  given: GivenFilter | undefined,
  traces: string[],
): Promise<Preview> {
  authorize(caller, "findings:work");
  const { workspace } = caller;
  const filter = sealedFilter(workspace, given) ?? null;
  const set = { filter, added: traces.map(keysOf(workspace).id), removed: [], closedAt: null };
  const [reach, alike] = await Promise.all([
    measureReach(caller, { set }),
    filter ? openIncidentsOn(caller, filter) : [],
  ]);
  return { reach, alike: alike.map(({ id, title, openedAt, openedBy }) => ({ id, title, openedAt, openedBy })) };
}
