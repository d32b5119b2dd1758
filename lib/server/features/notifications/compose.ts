import { sql } from "@/db/client";
import { aliasOf, type Detail, type Key, type LoggedEvent, timeAt } from "@/lib/domain/envelope";
import { nextStep } from "@/lib/domain/gate/next";
import { moneyOf } from "@/lib/domain/money";
import { disclose } from "@/lib/domain/notifications/destination";
import type { ActionData, FindingData, Notice } from "@/lib/domain/notifications/notice";
import { links } from "@/lib/links";
import { eventsAfter, type LoadedAction, loadActions } from "@/lib/server/core/log/read";
import type { OperatorCaller, Workspace } from "@/lib/server/platform/caller";
import { config } from "@/lib/server/platform/config";
import type { FindingKind } from "@/sdk/src/contract";
import { owedBy } from "./erasure";
import type { Delivery, Destination } from "./store";

function urlOf(workspace: Workspace, path: string): string {
  const url = new URL(path, config().publicUrl);
  url.searchParams.set("workspace", workspace.name);
  return url.href;
}

/** Links use the alias, so that they carry no id that the destination may not have. */
function actionData({ fields }: Destination, loaded: LoadedAction, url: string, event?: LoggedEvent): ActionData {
  const { action, row, events, traceId, conversationId } = loaded;
  const proposal = events.find(
    ({ envelope }) => envelope.event_type === "action.proposed" && (!action.gated || envelope.source !== "reported"),
  );
  const detail: Detail = {
    ...proposal?.detail,
    ...event?.detail,
    action_id: row.actionId ?? undefined,
    trace_id: traceId ?? undefined,
    conversation_id: conversationId ?? undefined,
    consequence: proposal?.detail?.consequence ?? row.consequence ?? undefined,
  };
  const { tool, operation, amount, state, permission } = action;
  const summary = {
    tool,
    operation,
    amount,
    state,
    next: nextStep(action, timeAt(Date.now())),
    expires_at: permission.expiresAt,
  };
  return {
    url,
    alias: aliasOf(action.key),
    action: fields.includes("envelope") ? summary : undefined,
    ...disclose(fields, event?.envelope, detail),
  };
}

async function openFindings(caller: OperatorCaller, destination: Destination, keys: Key[]): Promise<FindingData[]> {
  const rows = await sql()<
    { key: Key; kind: FindingKind; actionKey: Key; amountMinor: number | null; currency: string | null }[]
  >`
    select key, kind, action_key, amount_minor, currency from findings
    where workspace_id = ${caller.workspace.id} and key = any(${keys}::text[]) and status = 'open'
    order by amount_minor desc nulls last, at desc, key`;
  const actions = await loadActions(
    caller,
    rows.map(({ actionKey }) => actionKey),
  );
  const byKey = new Map(actions.map((loaded) => [loaded.action.key, loaded]));
  return rows.flatMap(({ key, kind, actionKey, amountMinor, currency }) => {
    const loaded = byKey.get(actionKey);
    const amount = (destination.fields.includes("envelope") && moneyOf(amountMinor, currency)) || undefined;
    return loaded
      ? { id: key, kind, amount, ...actionData(destination, loaded, urlOf(caller.workspace, links.finding(key))) }
      : [];
  });
}

/** Makes a delivery's notice from the log as it is now, or says why there is no longer anything to send. */
export async function compose(
  caller: OperatorCaller,
  destination: Destination,
  delivery: Delivery,
): Promise<Notice | { skip: string }> {
  const { workspace } = caller;
  const { type, seq } = delivery;
  const head = { timestamp: timeAt(delivery.createdAt), workspace: workspace.name };
  if (type === "destination.tested")
    return { type, ...head, data: { url: urlOf(workspace, "/settings/notifications") } };
  if (type === "finding.opened") {
    const findings = await openFindings(caller, destination, delivery.findingKeys);
    if (!findings[0]) return { skip: "It was closed before it could be sent." };
    return {
      type,
      ...head,
      data: { url: findings.length > 1 ? urlOf(workspace, "/findings") : findings[0].url, findings },
    };
  }

  const events = await eventsAfter(workspace, seq - 1, delivery.count);
  const [event] = events;
  if (!event) throw new Error(`The log has no event ${seq}.`);
  if (type === "log.appended") {
    const disclosed = events.map(({ envelope, detail }) => ({
      seq: envelope.seq,
      ...disclose(destination.fields, envelope, detail),
    }));
    return { type, ...head, data: { events: disclosed } };
  }
  head.timestamp = event.envelope.recorded_at;
  if (type === "data.erased") {
    const owed = await owedBy(destination, event.envelope);
    const messages = owed.messages
      .filter((one) => one.recipient === delivery.recipient)
      .map(({ id, sent_at }) => ({ id, sent_at }));
    return { type, ...head, data: { ...owed, messages } };
  }

  const [loaded] = await loadActions(caller, delivery.actionKeys);
  if (!loaded) throw new Error(`Event ${seq} has no action.`);
  const asks = type.startsWith("approval.");
  if (asks && loaded.action.state !== "awaiting_approval") return { skip: "It was decided before it could be sent." };
  const url = urlOf(workspace, (asks ? links.approval : links.trace)(aliasOf(loaded.action.key)));
  return { type, ...head, data: actionData(destination, loaded, url, event) };
}
