import { sql } from "drizzle-orm";
import { deliveries } from "@/db/schema/notifications";
import { storeOf } from "@/db/store";
import { toMessage } from "@/lib/domain/notifications/message";
import type { Notice } from "@/lib/domain/notifications/notice";
import { type SlackMessage, slackBody } from "@/lib/domain/notifications/slack-blocks";
import type { Workspace } from "@/lib/server/platform/caller";
import { type Delivery, type Destination, type Failure, type Skip, updateDelivery } from "../store";
import { reviveMessages } from "./amend";
import { connectedApp, tokensOf } from "./app";
import { callSlack } from "./call";
import { requestMessage } from "./request-message";

const REFUSED_BLOCKS = ["msg_blocks_too_long", "invalid_blocks"];

const TWO_APPS = "The two tokens are from different Slack apps, so clicks would never reach Deedbook.";

/** Posts a notice through the Slack app, and keeps the message's place, by which it is updated and deleted. */
export async function postToSlack(
  workspace: Workspace,
  destination: Destination,
  delivery: Delivery,
  notice: Notice,
  stopping: AbortSignal,
): Promise<Failure | Skip | undefined> {
  // A node died after it had posted this, and before it had marked it as delivered.
  if (delivery.posted) return undefined;
  if (notice.type === "data.erased" && notice.data.messages.length === 0 && !destination.topics.includes("erasures")) {
    return { skip: "Deedbook deletes its own messages there." };
  }
  const store = storeOf(workspace);
  const app = await connectedApp(store);
  const asks = notice.type.startsWith("approval.");
  const plain = slackBody(toMessage(notice, delivery.id));
  const message = asks ? await requestMessage(workspace, app, destination, delivery) : plain;
  // A request that is reopened must not stay "expired" in its earlier messages.
  if (asks) await reviveMessages(store, delivery);

  // Counted first, so that a try which ends with the process is among those that may have arrived.
  await updateDelivery(store, delivery.id, { unanswered: sql`${deliveries.unanswered} + 1` });
  const post = (one: SlackMessage) =>
    callSlack(tokensOf(workspace, app).botToken, stopping, (slack) =>
      slack.chat.postMessage({ ...one, channel: destination.host ?? "" }),
    );
  const first = await post(message);
  // Slack does not publish its limit on a message's size. A request that it refuses still gets its link.
  const { answer, failure } = asks && REFUSED_BLOCKS.includes(first.failure?.code ?? "") ? await post(plain) : first;
  if (failure?.inDoubt) return failure;
  const { channel, ts } = answer ?? {};
  const posted = channel && ts ? { posted: { channel, ts }, shownSeq: asks ? delivery.seq : null } : undefined;
  await updateDelivery(store, delivery.id, { unanswered: sql`${deliveries.unanswered} - 1`, ...posted });

  const postedAs = answer?.message?.app_id;
  const isMismatch = notice.type === "destination.tested" && postedAs && app.appId && postedAs !== app.appId;
  return isMismatch ? { problem: TWO_APPS } : failure;
}
