import type { KnownBlock } from "@slack/web-api";
import type { Key } from "@/lib/domain/envelope";
import { footerOf, oneLine } from "@/lib/domain/notifications/message";
import { DELIVERY_NAMES } from "@/lib/domain/notifications/notice";
import {
  linkTo,
  plainText,
  type SlackMessage,
  sections,
  slackMessage,
  smallPrint,
} from "@/lib/domain/notifications/slack-blocks";
import { listed } from "@/lib/domain/words";
import { operator, type Workspace } from "@/lib/server/platform/caller";
import type { Card } from "../../approvals/card";
import type { Delivery, Destination } from "../store";
import type { SlackApp } from "./app";
import { chatRequest } from "./request";

/** A button names only its delivery. All else is looked up when it is pressed. */
const buttons = (deliveryId: string): KnownBlock => ({
  type: "actions",
  elements: [
    { type: "button", action_id: "approved", value: deliveryId, style: "primary", text: plainText("Approve") },
    { type: "button", action_id: "denied", value: deliveryId, style: "danger", text: plainText("Deny") },
  ],
});

/** How a request that no longer waits has ended. */
function endOf({ action: { state }, approvedBy, deniedBy }: Card): string {
  if (state === "expired" || state === "superseded") return DELIVERY_NAMES[`action.${state}`];
  const [end, by] = state === "denied" ? ["Denied", deniedBy] : ["Approved", listed(approvedBy)];
  return by ? `${end} by ${by}` : end;
}

/** The message for a request as it stands now. Posting and updating both use it, so neither can show an older state. */
export async function requestMessage(
  workspace: Workspace,
  app: SlackApp,
  { fields }: Destination,
  { id, type, actionKeys }: Delivery,
): Promise<SlackMessage> {
  const key = actionKeys[0] as Key;
  const { card, url, subject, blocks, onlyThere } = await chatRequest(
    operator(workspace, "system"),
    key,
    fields,
    app.cap,
  );
  const waits = card.action.state === "awaiting_approval";
  const title = waits ? DELIVERY_NAMES[type] : oneLine(endOf(card), 140);
  const ways = onlyThere ? sections([onlyThere]) : [buttons(id)];
  return slackMessage(`${title}: ${subject}`, [
    { type: "header", text: plainText(title) },
    ...blocks,
    ...(waits ? ways : []),
    linkTo(url, "Open in Deedbook"),
    smallPrint(footerOf(workspace.name, id)),
  ]);
}
