import { hash } from "node:crypto";
import { addTo } from "@/lib/domain/collections";
import { callInRun } from "@/lib/domain/search-terms";
import type { JsonObject, ReportedEvent, Result } from "@/sdk/src/contract";
import { idIn, timeIn, Unreadable } from "./values";

const RESULTS = new Map<unknown, Result>([
  ["completed", "succeeded"],
  ["failed", "rejected"],
  ["unknown", "timeout_unknown"],
]);

export const isAuditRecord = (record: JsonObject): boolean => "eventType" in record;

type Meaning = Pick<ReportedEvent, "event_type" | "decision" | "result">;

function decisionOf(decision: unknown, byPerson: boolean): Meaning {
  if (decision === "proposed") return { event_type: "action.proposed" };
  if (decision !== "approved" && decision !== "denied") {
    throw new Unreadable("A decision record needs `decision`: proposed, approved or denied.");
  }
  if (!byPerson) return { event_type: "policy.decided", decision };
  return { event_type: decision === "approved" ? "approval.granted" : "approval.denied" };
}

function executionOf(outcome: unknown, decision: unknown): Meaning {
  if (outcome === "started") return { event_type: "tool.attempt.started" };
  const result = RESULTS.get(outcome);
  if (!result) throw new Unreadable("An execution record needs `outcome`: started, completed, failed or unknown.");
  return { event_type: "tool.attempt.finished", result, decision: decision === "approved" ? decision : undefined };
}

/** The flat camelCase record that teams write for themselves. `nameActions` then gives it its action. */
export function readAuditRecord(record: JsonObject): ReportedEvent {
  const { id, createdAt, runId, traceId, actorId, agentId, agentVersion, eventType, toolName, target, ...rest } =
    record;
  const { actionHash, decision, outcome, policyRule, approvalId, externalRequestId, evidenceRef, ...others } = rest;
  if (!idIn(id)) throw new Unreadable("An audit record needs an `id`.");
  if (eventType !== "decision" && eventType !== "execution") {
    throw new Unreadable("`eventType` must be decision or execution.");
  }
  return {
    ...(eventType === "decision" ? decisionOf(decision, Boolean(approvalId)) : executionOf(outcome, decision)),
    event_id: `audit:${idIn(id)}`,
    occurred_at: timeIn(createdAt),
    run_id: idIn(runId),
    trace_id: idIn(traceId) ?? idIn(runId),
    actor: idIn(actorId) ? { id: idIn(actorId) } : undefined,
    agent: idIn(agentId) ? { id: idIn(agentId), version: idIn(agentVersion) } : undefined,
    tool: idIn(toolName),
    target: idIn(target),
    input_hash: idIn(actionHash),
    policy_rule: idIn(policyRule),
    approval_id: idIn(approvalId),
    external_request_id: idIn(externalRequestId),
    evidence_ref: idIn(evidenceRef),
    metadata: Object.keys(others).length > 0 ? others : undefined,
  };
}

type Linked = Pick<ReportedEvent, "approval_id" | "run_id" | "input_hash">;

/** Records that share any of these are one action. */
export function linksOf({ approval_id, run_id, input_hash }: Linked): string[] {
  return [approval_id, run_id && input_hash && callInRun(run_id, input_hash)].filter((link): link is string => !!link);
}

/** Sets each event's `action_id`. `known` gives the action of a link that records stored earlier have used. */
export function nameActions(events: readonly ReportedEvent[], known: ReadonlyMap<string, string>): void {
  const sharing = new Map<string, ReportedEvent[]>();
  for (const event of events) {
    for (const link of linksOf(event)) addTo(sharing, link, event);
  }
  for (const first of events) {
    if (first.action_id) continue;
    // A set grows while it is walked, so this reaches records that are linked only through others.
    const links = new Set(linksOf(first));
    for (const link of links) for (const other of sharing.get(link)?.flatMap(linksOf) ?? []) links.add(other);
    const sorted = [...links].sort();
    const stored = sorted.map((link) => known.get(link)).find(Boolean);
    const actionId = stored ?? `act_${hash("sha256", sorted[0] ?? first.event_id ?? "").slice(0, 24)}`;
    for (const event of [first, ...sorted.flatMap((link) => sharing.get(link) ?? [])]) {
      // A record that was stored before its group was joined to another must keep its action, or it would conflict.
      event.action_id ??=
        linksOf(event)
          .map((link) => known.get(link))
          .find(Boolean) ?? actionId;
    }
  }
}
