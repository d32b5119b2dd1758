import { and, count, eq, sql } from "drizzle-orm";
import { anyOf } from "@/db/queries";
import { findings } from "@/db/schema/findings";
import { actions, conversations } from "@/db/schema/read";
import { storeOf } from "@/db/store";
import { addTo } from "@/lib/domain/collections";
import type { Key, Time } from "@/lib/domain/envelope";
import type { ErasureCounts, Staying } from "@/lib/domain/erasure";
import type { Copies } from "@/lib/domain/events/staff";
import { type Owned, unitOf } from "@/lib/domain/ownership";
import { shownId } from "@/lib/domain/shown-id";
import { plural } from "@/lib/domain/words";
import { rangesOf } from "@/lib/log/ranges";
import { authorize, type Caller, type Workspace } from "@/lib/server/platform/caller";
import { Refusal } from "@/lib/server/platform/errors";
import type { State } from "@/sdk/src/contract";
import { staffNames } from "../access/roster";
import { traceIds } from "../proof/scope";
import { staffEnvelopes } from "../proof/staff-events";
import { copiesOf } from "./copies";
import { holdsAgainst } from "./holds";
import { scopeOf } from "./places";
import { type Plan, planErasure, type Reach } from "./plan";
import { checkedWho, customerIds } from "./subject";

/** Lists of ids are cut to this, beside a count of all. */
const LISTED = 10;
const MOST_PLACES = 50;

export interface ErasureInput {
  who: string;
  reach?: Reach;
  onProgress?: (done: number, total: number) => void;
}

export interface Preview extends Copies {
  matched: Plan["matched"];
  counts: ErasureCounts;
  /** The customers who are erased whole. */
  customers: string[];
  customer_keys: Key[];
  /** Other customers whose records lose something too. */
  other_customers: { count: number; ids: string[] };
  staying: Staying;
  shared: Plan["shared"] | null;
  open_findings: number;
  /** Requests that wait for a decision, and will be denied. */
  waiting_requests: number;
  /** Gated actions that still wait for an attempt or a result. */
  unfinished_actions: number;
  held_traces: string[];
  earlier_erasures: { erasure_id: string; at: Time }[];
  /** Why it cannot go ahead as asked. */
  obstacle: { code: string; message: string } | null;
}

export function obstacleTo(plan: Plan, reach: Reach | undefined, heldTraces: number): Refusal | undefined {
  if (plan.matched === "nothing") {
    const message =
      "No customer or conversation has this id, and no stored text holds it. Check the spelling and the workspace.";
    return new Refusal(404, "not_found", message);
  }
  if (plan.shared && reach !== "mentions" && reach !== "conversations") {
    const { customers, conversations } = plan.shared;
    const where = `${plural(conversations, "conversation")}${customers > 1 ? ` of ${customers} different customers` : ""}`;
    const choose =
      "Choose a reach: `mentions` erases only the events that hold it, and `conversations` all of those conversations.";
    return new Refusal(
      409,
      "shared_identifier",
      `It appears in ${where}, so it may be your own, not one person's. ${choose}`,
    );
  }
  if (plan.going.length === 0) {
    const message =
      plan.staying.length > 0 ? "Nothing is left that is surely theirs alone." : "Nothing readable is left to erase.";
    return new Refusal(409, "nothing_left", message);
  }
  if (heldTraces === 0) return undefined;
  return new Refusal(
    409,
    "on_hold",
    `It would erase from ${plural(heldTraces, "trace")} on hold. Release the hold first.`,
  );
}

async function workUnderWay(
  workspace: Workspace,
  { going }: Plan,
): Promise<Pick<Preview, "open_findings" | "waiting_requests" | "unfinished_actions">> {
  const store = storeOf(workspace);
  const keys = scopeOf(going).actions;
  const gatedIn = (...states: State[]) =>
    count(sql`case when ${and(actions.gated, anyOf(actions.state, states))} then 1 end`);
  const [[open], [gated]] = await Promise.all([
    store
      .select({ count: count() })
      .from(findings)
      .where(and(eq(findings.status, "open"), anyOf(findings.actionKey, keys))),
    store
      .select({
        waiting: gatedIn("awaiting_approval"),
        unfinished: gatedIn("approved", "started", "pending", "unknown"),
      })
      .from(actions)
      .where(anyOf(actions.key, keys)),
  ]);
  return {
    open_findings: open?.count ?? 0,
    waiting_requests: gated?.waiting ?? 0,
    unfinished_actions: gated?.unfinished ?? 0,
  };
}

async function describePlace(
  workspace: Workspace,
  group: Owned[],
  { customer, events }: Plan,
): Promise<Staying["places"][number]> {
  const { conversationKey, traceKey, actionKey, seq } = group[0] as Owned;
  const owners = [...new Set(group.flatMap((event) => [...event.owners]))].filter((owner) => owner !== customer);
  const about = { events: group.length, customers: await customerIds(workspace, owners.slice(0, LISTED), events) };
  if (conversationKey) {
    const [row] = await storeOf(workspace).select().from(conversations).where(eq(conversations.key, conversationKey));
    return { ...about, kind: "conversation", id: shownId(row?.conversationId, conversationKey) };
  }
  const key = traceKey ?? actionKey;
  if (!key) return { ...about, kind: "event", id: String(seq) };
  return { ...about, kind: "trace", id: shownId((await traceIds(workspace, [key])).get(key), key) };
}

async function describeStaying(workspace: Workspace, plan: Plan): Promise<Staying> {
  const { staying } = plan;
  const groups = new Map<string | number, Owned[]>();
  for (const event of staying) addTo(groups, unitOf(event) ?? event.seq, event);
  const listed = [...groups.values()].slice(0, MOST_PLACES);
  const places = await Promise.all(listed.map((group) => describePlace(workspace, group, plan)));
  return { events: staying.length, places, more_places: groups.size - listed.length };
}

/** What an erasure would remove, and what stands in its way. It changes nothing. */
export async function previewErasure(caller: Caller, { who, reach, onProgress }: ErasureInput): Promise<Preview> {
  authorize(caller, "privacy:manage");
  const { workspace } = caller;
  const plan = await planErasure(workspace, checkedWho(who), reach, onProgress);
  const { scope, going, others } = plan;
  const customerKeys = plan.customer ? [plan.customer] : [];
  const withDetail = going.flatMap(({ seq, detailBytes }) => (detailBytes === null ? [] : seq));
  const [held, erasures, customers, otherIds, copies, work, staying] = await Promise.all([
    holdsAgainst(workspace, going)(0),
    staffEnvelopes(workspace, ["data.erased"]),
    customerIds(workspace, customerKeys, plan.events),
    customerIds(workspace, others.slice(0, LISTED), plan.events),
    copiesOf(workspace, rangesOf(withDetail)),
    workUnderWay(workspace, plan),
    describeStaying(workspace, plan),
  ]);
  const [heldIds, names] = await Promise.all([
    traceIds(workspace, held),
    staffNames(
      workspace,
      copies.exports.map(({ by }) => by),
    ),
  ]);
  const obstacle = obstacleTo(plan, reach, held.length);
  return {
    matched: plan.matched,
    counts: {
      conversations: scope.conversations.length,
      traces: scope.traces.length,
      actions: scope.actions.length,
      mentions: plan.mentions.length,
      details: withDetail.length,
      evidence: going.filter(({ evidenceBytes }) => evidenceBytes !== null).length,
    },
    customers,
    customer_keys: customerKeys,
    other_customers: { count: others.length, ids: otherIds },
    staying,
    shared: plan.shared ?? null,
    ...work,
    held_traces: held.map((key) => shownId(heldIds.get(key), key)),
    earlier_erasures: erasures
      .filter(({ data }) => data.subject_key === plan.key)
      .map(({ data, recorded_at }) => ({ erasure_id: data.erasure_id, at: recorded_at })),
    ...copies,
    exports: copies.exports.map((one) => ({ ...one, by: names.get(one.by) ?? one.by })),
    obstacle: obstacle ? { code: obstacle.code, message: obstacle.message } : null,
  };
}
