import { and, eq, sql } from "drizzle-orm";
import { anyOf } from "@/db/queries";
import { findings } from "@/db/schema/findings";
import { storeOf } from "@/db/store";
import type { Action } from "@/lib/domain/action";
import { aliasOf, type Detail, type Key, type LoggedEvent, timeAt } from "@/lib/domain/envelope";
import { nextStep } from "@/lib/domain/gate/next";
import { moneyOf } from "@/lib/domain/money";
import { disclose } from "@/lib/domain/notifications/destination";
import { type ActionData, type FindingData, MOST_FINDINGS, type Notice } from "@/lib/domain/notifications/notice";
import { pausedWords } from "@/lib/domain/pauses";
import { links } from "@/lib/links";
import { eventsAfter, type LoadedAction, loadActions } from "@/lib/server/core/log/read";
import type { OperatorCaller, Workspace } from "@/lib/server/platform/caller";
import { pageUrl } from "@/lib/server/platform/page-url";
import { groupsWithNobody } from "../approvals/inbox";
import { erasureAt, owedBy } from "./erasure";
import { type Destination, eventAt, type NoticeDelivery, type Skip } from "./store";

/** Without its payloads, of which a notice needs only the proposal's. */
async function loadAction(caller: OperatorCaller, key: Key | undefined): Promise<LoadedAction | undefined> {
  return key && (await loadActions(caller, [key], { details: false }))[0];
}

/** Links use the alias, so that they carry no id that the destination may not have. */
async function actionData(
  workspace: Workspace,
  { fields }: Destination,
  { action, row, events, traceId, conversationId }: LoadedAction,
  path: string,
  event?: LoggedEvent,
): Promise<ActionData> {
  const proposed = events.find(
    ({ envelope }) => envelope.event_type === "action.proposed" && (!action.gated || envelope.source !== "reported"),
  );
  const proposal = proposed && (await eventAt(workspace, proposed.envelope.seq)).detail;
  const detail: Detail = {
    ...proposal,
    ...event?.detail,
    action_id: row.actionId ?? undefined,
    trace_id: traceId ?? undefined,
    conversation_id: conversationId ?? undefined,
    consequence: proposal?.consequence ?? row.consequence ?? undefined,
  };
  const { tool, operation, amount, state, permission } = action;
  const next = nextStep(action, timeAt(Date.now()));
  const summary = { tool, operation, amount, state, next, expires_at: permission.expiresAt };
  return {
    url: pageUrl(workspace, path),
    alias: aliasOf(action.key),
    action: fields.includes("envelope") ? summary : undefined,
    ...disclose(fields, event?.envelope, detail),
  };
}

/** The largest of the findings that are still open, and how many more there are. */
async function openFindings(
  caller: OperatorCaller,
  destination: Destination,
  keys: Key[],
): Promise<{ findings: FindingData[]; more?: number }> {
  const { workspace } = caller;
  const { key, kind, actionKey, amountMinor, currency } = findings;
  const rows = await storeOf(workspace)
    .select({ key, kind, actionKey, amountMinor, currency, total: sql`count(*) over ()`.mapWith(Number) })
    .from(findings)
    .where(and(anyOf(key, keys), eq(findings.status, "open")))
    .orderBy(sql`${amountMinor} desc nulls last`, sql`${findings.at} desc`, key)
    .limit(MOST_FINDINGS);
  const shown: FindingData[] = [];
  for (const row of rows) {
    const loaded = await loadAction(caller, row.actionKey);
    if (!loaded) continue;
    const amount = (destination.fields.includes("envelope") && moneyOf(row.amountMinor, row.currency)) || undefined;
    const about = await actionData(workspace, destination, loaded, links.finding(row.key));
    shown.push({ id: row.key, kind: row.kind, amount, ...about });
  }
  return { findings: shown, more: (rows[0]?.total ?? 0) - rows.length || undefined };
}

function whyNobodyWaits({ permission }: Action): string {
  if (permission.status === "expired") return "The request expired before this could be sent.";
  if (permission.status === "invalidated") return "The request was replaced before this could be sent.";
  return "It was decided before it could be sent.";
}

/** Makes a delivery's notice from the log as it is now, or says why there is no longer anything to send. */
export async function compose(
  caller: OperatorCaller,
  destination: Destination,
  delivery: NoticeDelivery,
): Promise<Notice | Skip> {
  const { workspace } = caller;
  const { type, seq } = delivery;
  const headAt = (time: Date | string) => ({ timestamp: timeAt(time), workspace: workspace.name });
  const head = headAt(delivery.createdAt);
  switch (type) {
    case "destination.tested":
      return { type, ...head, data: { url: pageUrl(workspace, "/settings/notifications") } };
    case "finding.opened": {
      const open = await openFindings(caller, destination, delivery.findingKeys);
      const [first, second] = open.findings;
      if (!first) return { skip: "It was closed before it could be sent." };
      return { type, ...head, data: { url: second ? pageUrl(workspace, "/findings") : first.url, ...open } };
    }
    case "log.appended": {
      const piece = await eventsAfter(workspace, seq - 1, delivery.count);
      if (piece.length !== delivery.count) throw new Error(`The log lacks some of the events from ${seq} on.`);
      const events = piece.map(({ envelope, detail }) => ({
        seq: envelope.seq,
        ...disclose(destination.fields, envelope, detail),
      }));
      return { type, ...head, data: { events } };
    }
    case "pause.started":
    case "pause.resumed": {
      const { envelope, detail } = await eventAt(workspace, seq);
      if (envelope.event_type !== type) throw new Error(`Event ${seq} is no pause.`);
      const { id, then, limit } = envelope.data;
      const about = { id, url: pageUrl(workspace, "/"), holds: pausedWords(envelope.data), then, limit: limit?.id };
      return {
        type,
        ...headAt(envelope.recorded_at),
        data: { ...about, ...disclose(destination.fields, envelope, detail) },
      };
    }
    case "data.erased": {
      const erasure = await erasureAt(workspace, seq);
      const data = await owedBy(storeOf(workspace), destination, delivery.recipient, erasure);
      return { type, ...headAt(erasure.at), data };
    }
    default: {
      const loaded = await loadAction(caller, delivery.actionKeys[0]);
      if (!loaded) throw new Error(`Event ${seq} has no action.`);
      const asks = type.startsWith("approval.");
      if (asks && loaded.action.state !== "awaiting_approval") return { skip: whyNobodyWaits(loaded.action) };
      const event = await eventAt(workspace, seq);
      const path = (asks ? links.approval : links.trace)(aliasOf(loaded.action.key));
      const data = await actionData(workspace, destination, loaded, path, event);
      const unstaffed = asks ? await groupsWithNobody(workspace, loaded.action) : [];
      if (unstaffed.length > 0) data.unstaffed = unstaffed;
      return { type, ...headAt(event.envelope.recorded_at), data };
    }
  }
}
