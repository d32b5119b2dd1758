import { describe, expect, test } from "vitest";
import { change } from "@/lib/server/core/write/change";
import { forbidRegions } from "@/lib/server/features/notifications/destinations";
import { notify } from "@/lib/server/features/notifications/notify";
import { slackStatus } from "@/lib/server/features/notifications/slack/setup";
import { sockets } from "@/lib/server/features/notifications/slack/socket-state";
import { followApp, socketsClosed } from "@/lib/server/features/notifications/slack/sockets";
import { erase } from "@/lib/server/features/privacy/erase";
import { closeGate, openGate } from "@/lib/server/runtime/backup/closed-gate";
import { openTestInstall } from "../../support/install";
import { until } from "../../support/processes";
import { desk, hasButtons, running } from "./desk";

await openTestInstall();

const tooMany = (seconds) => ({ status: 429, headers: { "retry-after": String(seconds) } });

/** Holds the workspace's lock, so that a decision must wait. Resolves to the function that lets go. */
const holdLock = ({ operator }) => new Promise((held) => change(operator, () => new Promise(held)));

describe("repeats", () => {
  test("a click that comes twice opens one dialog, and a confirmation that comes twice decides once", async () => {
    const { ask, slack, logged } = await desk();
    const press = slack.press("UDANA", (await ask()).message, "Approve");
    const dialog = await slack.opened(press);
    const before = slack.views.size;
    await slack.deliver(press);
    await Promise.all([slack.submit(dialog), slack.submit(dialog)]);
    await slack.submit(dialog);
    await socketsClosed();
    expect([slack.views.size, slack.ephemerals]).toEqual([before, []]);
    expect(await logged("approval.granted")).toHaveLength(1);
  });

  test("what is not understood is acknowledged, and changes nothing", async () => {
    const { slack, ask, answer } = await desk();
    for (const payload of [{ type: "view_closed" }, { type: "block_actions", actions: [] }, {}]) {
      expect(await slack.deliver(payload)).toEqual({});
    }
    expect(await answer("UDANA", await ask())).toContain("Approved");
  });
});

describe("sockets", () => {
  test("one that is dropped or renewed is opened again, through a 429 and an outage", async () => {
    const { ask, slack, answer } = await desk();
    slack.renewSockets();
    expect(await answer("UDANA", await ask())).toContain("Approved");
    slack.faults["apps.connections.open"] = [tooMany(1), { lost: true }];
    slack.dropSockets();
    expect(await answer("UDANA", await ask())).toContain("Approved");
    expect([slack.faults["apps.connections.open"], slack.sockets.length]).toEqual([[], 1]);
  });

  test("a confirmation outlives a restart, and any node's socket can take it", async () => {
    const { ask, slack, operator, workspace, stateOf } = await desk();
    const [first, second] = [await ask(), await ask()];
    const dialog = await slack.click("UDANA", first.message, "Approve");
    await socketsClosed();
    await until("the socket to close", () => slack.sockets.length === 0);

    await followApp(operator, running);
    // Under another name, this process opens a second socket, as another node would.
    sockets.set("another node", sockets.get(workspace.logId));
    sockets.delete(workspace.logId);
    await followApp(operator, running);
    await until("two sockets", () => slack.sockets.length === 2);
    await slack.submit(dialog);
    await slack.submit(await slack.click("UDANA", second.message, "Approve"));
    expect([await stateOf(first), await stateOf(second)]).toEqual(["approved", "approved"]);
  });

  test("a restored copy takes no clicks until its gate is opened", async () => {
    const { ask, slack, answer, operator } = await desk();
    await closeGate(operator, { backup_at: "", lost_events: 0, erasure_journal: true, erasures_replayed: 0 });
    await followApp(operator, running);
    await until("the socket to close", () => slack.sockets.length === 0);
    expect((await slackStatus(operator)).app.socket.problem).toContain("gate is closed");
    await openGate(operator);
    await followApp(operator, running);
    expect(await answer("UDANA", await ask())).toContain("Approved");
  });

  test("a slow decision is acknowledged first, and its dialog is told later", async () => {
    const team = await desk();
    const { ask, slack } = team;
    const dialog = await slack.click("UDANA", (await ask()).message, "Approve");
    const letGo = await holdLock(team);
    const response = await slack.deliver(slack.filledIn(dialog));
    letGo();
    expect(response.view.blocks[0].text.text).toBe("One moment…");
    expect((await slack.settled(dialog.id)).words).toContain("Approved");
  });

  test("a decision stands, and its dialog is told, if the socket drops before the answer", async () => {
    const team = await desk();
    const { ask, slack, stateOf } = team;
    const action = await ask();
    const dialog = await slack.click("UDANA", action.message, "Approve");
    const letGo = await holdLock(team);
    const [socket] = slack.sockets;
    const sent = slack.deliver(slack.filledIn(dialog));
    await new Promise(setImmediate);
    socket.close();
    await sent;
    letGo();
    await until("the dialog", async () => (await slack.settled(dialog.id)).words.startsWith("Approved"));
    expect(await stateOf(action)).toBe("approved");
  });
});

describe("rate limits", () => {
  test("a 429 holds the channel's messages for as long as Slack asks, and none is lost or doubled", async () => {
    const { ask, slack, decide, round, retry, deliveries } = await desk();
    slack.faults["chat.postMessage"] = [tooMany(120)];
    const action = await ask();
    await ask();
    expect(slack.calls.filter((method) => method === "chat.postMessage")).toHaveLength(1);
    const [waiting] = await deliveries();
    expect(waiting).toMatchObject({
      status: "pending",
      tries: 1,
      unanswered: 0,
      problem: "Slack asked for a pause (HTTP 429).",
    });
    expect(waiting.dueAt - waiting.createdAt).toBeGreaterThanOrEqual(120_000);
    await retry();
    expect(slack.posted().map(hasButtons)).toEqual([true, true]);

    slack.faults["chat.update"] = [tooMany(30)];
    await decide(action, "approved");
    await round();
    expect(slack.posted().map(hasButtons)).toEqual([true, true]);
    await retry();
    expect(slack.posted().map(hasButtons)).toEqual([false, true]);
  });

  test("a dialog waits out a short pause, and one that cannot open says so", async () => {
    const { ask, slack } = await desk();
    const { message } = await ask();
    slack.faults["views.update"] = [tooMany(1)];
    expect((await slack.click("UDANA", message, "Approve")).submit.text).toBe("Approve");

    slack.faults["views.open"] = [tooMany(5)];
    await slack.deliver(slack.press("UDANA", message, "Approve"));
    await slack.deliver(slack.press("UDANA", message, "Approve", { expired: true }));
    await until("both apologies", () => slack.ephemerals.length === 2);
    expect(slack.ephemerals[0]).toMatchObject({ user: "UDANA", text: expect.stringContaining("nothing was decided") });
  });
});

test("a decision that is made while its message is being posted is not missed", async () => {
  const { propose, slack, decide, round, operator } = await desk();
  const action = await propose({ payment_id: "pay_1", amount: 4800, currency: "USD" });
  const after = () => decide(action, "approved").then(() => notify(operator, running));
  slack.faults["chat.postMessage"] = [{ after }];
  await round();
  expect(slack.posted().map(hasButtons)).toEqual([false]);
});

describe("an erasure", () => {
  const forget = ({ operator }, who) => erase(operator, { who, reason: "She asked" });

  test("deletes that customer's messages in every channel, through a 429 and in a forbidden region", async () => {
    const team = await desk();
    const { ask, slack, addChannel, decide, round, retry, operator, answer } = team;
    await addChannel({ slackChannel: "#leads", topics: ["decisions"] });
    const [decided, waiting] = [await ask({}, { customer_id: "cus_1" }), await ask({}, { customer_id: "cus_1" })];
    await ask({}, { customer_id: "cus_2" });
    await decide(decided, "approved");
    await round();
    expect(slack.posted()).toHaveLength(4);

    expect((await forget(team, "cus_1")).destinations).toHaveLength(2);
    expect(await answer("UDANA", waiting)).toContain("already denied");
    await forbidRegions(operator, ["eu"]);
    slack.faults["chat.delete"] = [tooMany(30)];
    await round();
    await retry();
    expect(slack.posted().map(({ text }) => text)).toEqual(["Approval needed: Refund $48.00 to payment pay_3"]);
  });

  test("deletes a message that was being posted just then, and minds no message that is already gone", async () => {
    const team = await desk();
    const { ask, slack, round, operator, deliveries } = team;
    await ask({}, { customer_id: "cus_1" });
    slack.messages = [];
    slack.faults["chat.postMessage"] = [{ after: () => forget(team, "cus_1").then(() => notify(operator, running)) }];
    await ask({}, { customer_id: "cus_1" });
    await round();
    expect(slack.posted()).toEqual([]);
    expect((await deliveries()).filter(({ status }) => status === "pending" || status === "failed")).toEqual([]);
  });

  test("asks people to delete a copy whose answer was lost, since Deedbook cannot find it", async () => {
    const team = await desk();
    const { ask, slack, round, retry, deliveries } = team;
    slack.faults["chat.postMessage"] = [{ lost: true }];
    await ask({}, { customer_id: "cus_1" });
    await retry();
    const [{ id }] = await deliveries();
    expect(slack.posted()).toHaveLength(2);

    await forget(team, "cus_1");
    await round();
    const [copy, notice, ...others] = slack.posted();
    expect(copy.words).toContain(`Reference ${id}`);
    expect(notice.words).toMatch(new RegExp(`Please delete these messages.*\\n${id}`));
    expect(others).toEqual([]);
  });
});
