import { describe, expect, test } from "vitest";
import { sql } from "@/db/client";
import { addUser, disableMember } from "@/lib/server/features/access/members";
import { changePassword } from "@/lib/server/features/access/sign-in";
import { beginLink, ownLink, unlink } from "@/lib/server/features/notifications/slack/links";
import { capChat, connectSlack, disconnectSlack, slackStatus } from "@/lib/server/features/notifications/slack/setup";
import { followApp } from "@/lib/server/features/notifications/slack/sockets";
import { notificationStatus, testDestination } from "@/lib/server/features/notifications/status";
import { openTestInstall } from "../../support/install";
import { newWorkspace } from "../../support/people";
import { until } from "../../support/processes";
import { newTokens } from "../../support/slack/server";
import { ADDRESS, PASSWORD, refused, withPassword } from "../access/support";
import { desk, running, standIn } from "./desk";

await openTestInstall();

const WRONG = "That code was not made for this address, or is used or expired.";

describe("linking", () => {
  test("a stranger's click decides nothing, shows nothing of the request, and asks for a code", async () => {
    const { ask, slack, person, answer, stateOf, logged } = await desk();
    const [lee, action] = [await person("approver"), await ask()];
    const dialog = await slack.click("ULEE", action.message, "Approve");
    expect(dialog.title.text).toBe("Link your account");
    expect(dialog.words).not.toContain("pay_1");

    const typed = { email: ` ${lee.email.toUpperCase()}`, code: (await beginLink(lee)).toUpperCase() };
    for (const _ of ["once", "and repeated"]) {
      expect((await slack.submit(dialog, typed)).words).toContain(`You are linked to ${lee.email}`);
    }
    expect(await stateOf(action)).toBe("awaiting_approval");
    expect((await logged("member.changed")).filter(({ data }) => data.slack_user_id === "ULEE")).toMatchObject([
      { by: lee.id, data: { change: "slack_linked", user_id: lee.id } },
    ]);
    expect(await answer("ULEE", action)).toContain("Approved");
  });

  test("a code fits only its owner's address, once, while it is the newest and fresh, in its own workspace", async () => {
    const [{ slack, person, dana }, other] = [await desk(), await desk()];
    const [lee, sly] = [await person("approver"), await person("approver")];
    const enter = async (user, { email }, code, app = slack) =>
      (await app.submit(await app.shortcut(user), { email, code })).words;

    expect(await enter("ULEE", lee, await beginLink(sly))).toBe(WRONG);
    const [older, stale] = [await beginLink(lee), await beginLink(lee)];
    expect(await enter("ULEE", lee, older)).toBe(WRONG);
    await sql()`update slack_links set since = since - interval '601 seconds' where user_id = ${lee.id}`;
    expect(await enter("ULEE", lee, stale)).toBe(WRONG);

    const code = await beginLink(lee);
    expect(await enter("ULEE", lee, code, other.slack)).toBe(WRONG);
    expect(await enter("ULEE", lee, code)).toContain("You are linked");
    expect(await enter("USLY", lee, code)).toBe(WRONG);
    expect((await slack.shortcut("UDANA")).words).toBe(`You are linked to ${dana.email}.`);
    await refused(beginLink(lee), "already_linked");
    await refused(beginLink(await person("support")), "forbidden");
  });

  test("a link ends by unlinking, disabling or a new password, and restoring the member does not revive it", async () => {
    const team = await desk();
    const { slack, link, person, operator, dana } = team;
    const isLinked = async (user) => !(await slack.shortcut(user)).submit;
    const [lee, kim] = [await link(await person("approver"), "ULEE"), await withPassword(team)];
    await link(kim.caller, "UKIM");
    expect(await Promise.all(["UDANA", "ULEE", "UKIM"].map(isLinked))).toEqual([true, true, true]);

    await refused(unlink(lee, dana.id), "forbidden");
    await unlink(dana, dana.id);
    await disableMember(operator, lee.email);
    await addUser(operator, { email: lee.email, roles: ["approver"] });
    await changePassword(kim.caller, { current: PASSWORD, next: `${PASSWORD} staple` }, ADDRESS);
    expect(await Promise.all(["UDANA", "ULEE", "UKIM"].map(isLinked))).toEqual([false, false, false]);
    expect(await ownLink(dana)).toEqual({ teamName: "Acme", link: undefined });
  });
});

describe("setting up", () => {
  test("tokens are checked, stored encrypted, and in no status or event", async () => {
    const { operator, workspace } = await newWorkspace();
    const { tokens } = standIn.newApp();
    const { appToken, botToken } = tokens;
    await expect(connectSlack(operator, { appToken: botToken, botToken: appToken })).rejects.toThrow(
      "starts with xapp-",
    );
    await expect(connectSlack(operator, { appToken, botToken: "xoxb-0123456789" })).rejects.toThrow(
      "The bot token could not be checked. Slack does not accept the token.",
    );
    await connectSlack(operator, tokens);
    const [stored] =
      await sql()`select encode(sealed, 'escape') as sealed from slack_apps where workspace_id = ${workspace.id}`;
    const log = await sql()`select envelope from events where workspace_id = ${workspace.id}`;
    expect(JSON.stringify([stored, log, await slackStatus(operator)])).not.toMatch(/xapp|xoxb/);

    await refused(connectSlack((await newWorkspace()).operator, tokens), "app_in_use");
    await refused(connectSlack(operator, standIn.newApp().tokens), "another_app");
  });

  test("a test says what is wrong with a channel, or with tokens of two apps", async () => {
    const { operator, slack, destination, addChannel } = await desk();
    await testDestination(operator, destination.id);
    expect(slack.posted()[0].words).toContain("Deedbook can reach you here.");
    const uninvited = await addChannel({ slackChannel: "#random" });
    await expect(testDestination(operator, uninvited.id)).rejects.toThrow("/invite @Deedbook");
    await refused(addChannel({ slackChannel: "<!channel>" }), "invalid_request");

    await connectSlack(operator, { ...slack.tokens, appToken: standIn.newApp().tokens.appToken });
    await expect(testDestination(operator, destination.id)).rejects.toThrow("from different Slack apps");
  });

  test("a revoked token shows, and new tokens keep the channels, links and cap", async () => {
    const { operator, slack, ask, answer } = await desk();
    await capChat(operator, ["100 usd", "JPY 9000"]);
    const action = await ask();
    slack.revoke(slack.tokens.appToken);
    await until("the failure", async () => (await slackStatus(operator)).app.socket.state === "failing");
    expect((await slackStatus(operator)).app.socket.problem).toContain("does not accept the token");

    await connectSlack(operator, newTokens(slack.id).tokens);
    await followApp(operator, running);
    expect(await answer("UDANA", action)).toContain("Approved");
    expect((await slackStatus(operator)).app).toMatchObject({
      socket: { state: "listening" },
      cap: "100.00 USD, 9000 JPY",
    });
  });

  test("disconnecting closes the socket, and removes the channels and links for good", async () => {
    const { operator, slack, addChannel, ask, link, answer, dana, logged } = await desk();
    const action = await ask();
    await disconnectSlack(operator);
    await followApp(operator, running);
    await until("the socket to close", () => slack.sockets.length === 0);
    expect((await notificationStatus(operator)).destinations).toEqual([]);
    await refused(addChannel(), "no_slack_app");

    await connectSlack(operator, slack.tokens);
    await followApp(operator, running);
    expect((await slackStatus(operator)).app.links).toEqual([]);
    await link(dana, "UDANA");
    expect(await answer("UDANA", action)).toContain("can no longer be decided in this channel");
    expect((await logged("slack.configured")).map(({ data }) => data.change)).toEqual([
      "connected",
      "disconnected",
      "connected",
    ]);
  });
});
