import { afterAll, afterEach } from "vitest";
import { sql } from "@/db/client";
import { CHANNELS } from "@/lib/domain/notifications/channels";
import { addDestination } from "@/lib/server/features/notifications/destinations";
import { notify } from "@/lib/server/features/notifications/notify";
import { beginLink } from "@/lib/server/features/notifications/slack/links";
import { connectSlack } from "@/lib/server/features/notifications/slack/setup";
import { followApp, socketsClosed } from "@/lib/server/features/notifications/slack/sockets";
import { startSlack } from "../../support/slack/server";
import { LARGE, shop } from "../core/shop";

export const standIn = await startSlack();
process.env.DEEDBOOK_SLACK_API_URL = standIn.apiUrl;
CHANNELS.slack_app.pauseMs = 0;

afterEach(socketsClosed);
afterAll(() => standIn.close());

export const running = new AbortController().signal;

export const hasButtons = ({ blocks }) => blocks.some(({ type }) => type === "actions");

/** A shop whose requests go to #approvals, where Dana is linked as the Slack user UDANA. */
export async function desk(changes = {}) {
  const team = await shop(changes);
  const { operator, workspace } = team;
  const slack = standIn.newApp();
  await connectSlack(operator, slack.tokens);
  await followApp(operator, running);
  const addChannel = (given = {}) =>
    addDestination(operator, {
      ...{ channel: "slack_app", slackChannel: "#approvals", name: "Approvals", region: "eu", topics: ["approvals"] },
      ...given,
    });
  const destination = await addChannel();

  async function link(person, user) {
    await slack.submit(await slack.shortcut(user), { email: person.email, code: await beginLink(person) });
    return person;
  }
  const round = async () => (await notify(operator, running)).sent;
  let count = 0;

  return {
    ...team,
    slack,
    destination,
    addChannel,
    link,
    round,
    dana: await link(await team.person("approver", { name: "Dana" }), "UDANA"),
    /** Asks for a refund, and gives the action with the message that was posted for it. */
    async ask(input = {}, fields = {}) {
      const whole = { ...LARGE, payment_id: `pay_${++count}`, ...input };
      const action = await team.propose(whole, { conversation_id: `conv_${count}`, ...fields });
      await round();
      return { ...action, input: whole, message: slack.posted().at(-1) };
    },
    /** Presses a button and confirms, and gives the words that the dialog ends with. */
    async answer(user, { message }, label = "Approve", typed = {}) {
      const dialog = await slack.click(user, message, label);
      return dialog.submit ? (await slack.submit(dialog, typed)).words : dialog.words;
    },
    stateOf: async (action) => (await team.get(action)).state,
    /** Runs a round as if every wait had passed. */
    async retry() {
      await sql()`update deliveries set due_at = now() where workspace_id = ${workspace.id}`;
      await sql()`update destinations set paused_until = null where workspace_id = ${workspace.id}`;
      await round();
    },
    deliveries: () => sql()`select * from deliveries where workspace_id = ${workspace.id} order by created_at, type`,
    logged: async (type) =>
      (
        await sql()`select envelope from events where workspace_id = ${workspace.id} and event_type = ${type} order by seq`
      ).map(({ envelope }) => JSON.parse(envelope)),
  };
}
