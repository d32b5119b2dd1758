import { sql } from "@/db/client";
import type { Key, Time } from "@/lib/domain/envelope";
import type { ErasureCounts } from "@/lib/domain/erasure";
import { shownId } from "@/lib/domain/shown-id";
import { plural } from "@/lib/domain/words";
import { authorize, type Caller, type Workspace } from "@/lib/server/platform/caller";
import { Refusal } from "@/lib/server/platform/errors";
import { staffNames } from "../access/roster";
import { traceIds } from "../proof/scope";
import { staffEnvelopes } from "../proof/staff-events";
import { copiesOf } from "./copies";
import { type Extent, extentOf, holdsOn } from "./extent";
import { checkedWho, customerIds, type Plan, planErasure, type Reach } from "./plan";
import { type Copies, recordOf } from "./record";

/** Lists of ids are cut to this, beside a count of all. */
const LISTED = 10;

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
  shared: Plan["shared"] | null;
  open_findings: number;
  /** Gated actions that still wait for a decision, an attempt or a result. */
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
  if (plan.shared && !reach) {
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
  if (heldTraces === 0) return undefined;
  return new Refusal(
    409,
    "on_hold",
    `It would erase from ${plural(heldTraces, "trace")} on hold. Release the hold first.`,
  );
}

function factsOf({ id }: Workspace, { scope, seqs }: Extent) {
  return sql()<[{ details: number[]; evidence: number; findings: number; unfinished: number; customers: Key[] }]>`
    select array(select seq from details where workspace_id = ${id} and seq = any(${seqs}::bigint[])) as details,
      (select count(*) from evidence where workspace_id = ${id} and seq = any(${seqs}::bigint[])) as evidence,
      (select count(*) from findings where workspace_id = ${id} and status = 'open' and action_key = any(${scope.actions}::text[])) as findings,
      count(*) filter (where gated and state in ('awaiting_approval', 'approved', 'started', 'pending', 'unknown')) as unfinished,
      coalesce(array_agg(distinct customer_key) filter (where customer_key is not null), '{}') as customers
    from actions where key = any(${scope.actions}::text[]) and workspace_id + 0 = ${id}`;
}

/** What an erasure would remove, and what stands in its way. It changes nothing. */
export async function previewErasure(caller: Caller, { who, reach, onProgress }: ErasureInput): Promise<Preview> {
  authorize(caller, "privacy:manage");
  const { workspace } = caller;
  const plan = await planErasure(workspace, checkedWho(who), reach, onProgress);
  const extent = await extentOf(sql(), workspace, plan.scope, plan.mentions);
  const [[facts], held, erasures] = await Promise.all([
    factsOf(workspace, extent),
    holdsOn(sql(), workspace, extent),
    staffEnvelopes(workspace, ["data.erased"]),
  ]);
  const touched = [...new Set([...plan.seenWith, ...facts.customers])];
  const others = touched.filter((key) => !plan.customerKeys.includes(key));
  const [customers, otherIds, heldIds, copies] = await Promise.all([
    customerIds(workspace, plan.customerKeys),
    customerIds(workspace, others.slice(0, LISTED)),
    traceIds(workspace, held),
    copiesOf(sql(), workspace, facts.details),
  ]);
  const { conversations, traces, actions } = extent.scope;
  const names = await staffNames(
    workspace,
    copies.exports.map(({ by }) => by),
  );
  const obstacle = obstacleTo(plan, reach, held.length);
  return {
    matched: plan.matched,
    counts: {
      conversations: conversations.length,
      traces: traces.length,
      actions: actions.length,
      mentions: extent.mentions.length,
      details: facts.details.length,
      evidence: facts.evidence,
    },
    customers,
    customer_keys: plan.customerKeys,
    other_customers: { count: others.length, ids: otherIds },
    shared: plan.shared ?? null,
    open_findings: facts.findings,
    unfinished_actions: facts.unfinished,
    held_traces: held.map((key) => shownId(heldIds.get(key), key)),
    earlier_erasures: erasures
      .filter((envelope) => recordOf(envelope).subject_key === plan.subjectKey)
      .map((envelope) => ({ erasure_id: recordOf(envelope).erasure_id, at: envelope.recorded_at })),
    ...copies,
    exports: copies.exports.map((one) => ({ ...one, by: names.get(one.by) ?? one.by })),
    obstacle: obstacle ? { code: obstacle.code, message: obstacle.message } : null,
  };
}
