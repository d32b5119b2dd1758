import { TOTP } from "otpauth";
import { describe, expect, test } from "vitest";
import { reopen, withdraw } from "@/lib/server/core/gate";
import { applyDeadlines } from "@/lib/server/core/gate/watch";
import { requireSecondFactor } from "@/lib/server/features/access/factor-policy";
import { addMember, disableMember } from "@/lib/server/features/access/members";
import { beginSetup, finishSetup } from "@/lib/server/features/access/second-factor";
import { applyCatalogue } from "@/lib/server/features/catalogue";
import { editDestination, forbidRegions } from "@/lib/server/features/notifications/destinations";
import { capChat } from "@/lib/server/features/notifications/slack/setup";
import { verifyLog } from "@/lib/server/features/proof/verify";
import { keysOf } from "@/lib/server/platform/keys";
import { caseJson } from "../../support/cases";
import { openTestInstall } from "../../support/install";
import { PASSWORD, withPassword } from "../access/support";
import { later, refusal } from "../core/shop";
import { desk, hasButtons } from "./desk";

await openTestInstall();

test("a request is shown whole, approved after a confirmation, logged as through Slack, and updated", async () => {
  const { ask, slack, round, stateOf, logged, dana, begin } = await desk();
  const action = await ask({}, { agent: { id: "support", version: "1.4" } });
  for (const line of [
    "Approval needed",
    "Refund $48.00 to payment pay_1",
    action.reason,
    'payment_id: "pay_1"\namount: 4800',
    "Agent: support 1.4",
    `Hash: ${action.input_hash}`,
  ]) {
    expect(action.message.words).toContain(line);
  }

  const dialog = await slack.click("UDANA", action.message, "Approve");
  expect(dialog.words).toContain(action.input_hash);
  expect(dialog.words).toContain(`You decide as ${dana.email}`);
  expect(await stateOf(action)).toBe("awaiting_approval");
  expect((await slack.submit(dialog, { reason: "Parcel lost" })).words).toBe(
    "Approved: Refund $48.00 to payment pay_1",
  );
  expect(await logged("approval.granted")).toMatchObject([
    { by: dana.id, via: "slack", input_hash: action.input_hash },
  ]);
  expect(await refusal(begin(action, action.input))).toBe("granted");

  await round();
  const [message, ...others] = slack.posted();
  expect([message.words.split("\n")[0], hasButtons(message), others]).toEqual(["Approved by Dana", false, []]);
});

test("a denial needs a reason, which the agent is told", async () => {
  const { ask, slack, round, get, logged, operator } = await desk();
  const action = await ask();
  const dialog = await slack.click("UDANA", action.message, "Deny");
  expect((await slack.submit(dialog, { reason: "  " })).words).toBe("A denial needs a reason.");
  await slack.submit(dialog, { reason: "Wrong order", category: "wrong_details" });
  expect(await get(action)).toMatchObject({ state: "denied", reason: "Wrong order" });
  expect(await logged("approval.denied")).toMatchObject([{ via: "slack", reason_category: "wrong_details" }]);
  await round();
  expect(slack.posted()[0].words).toMatch(/^Denied by Dana\n.*Wrong order/s);
  expect(await verifyLog(operator)).toMatchObject({ ok: true });
});

test("the message follows a decision on the card, a withdrawal, an edit and an expiry", async () => {
  const { ask, slack, round, decide, person, operator, workspace, logged } = await desk();
  const lee = await person("approver", { name: "Lee" });
  const titles = () =>
    slack.posted().map((message) => `${message.words.split("\n")[0]}${hasButtons(message) ? " ?" : ""}`);
  const action = await ask();
  await decide(action, "approved", { via: "slack" }, lee);
  await round();
  expect(titles()).toEqual(["Approved by Lee"]);
  expect((await logged("approval.granted"))[0].via).toBeUndefined();

  await withdraw(lee, action.action_id);
  await round();
  expect(titles()).toEqual(["Approval needed ?", "Approval needed ?"]);
  await decide(action, "approved", { edits: { "input.amount": 2400 } }, lee);
  await round();
  expect(titles()).toEqual(Array(2).fill("Replaced by a changed request"));

  const unanswered = await ask();
  await later(3601, () => applyDeadlines(operator, keysOf(workspace).id(unanswered.action_id)));
  await round();
  expect(titles().at(-1)).toBe("Approval expired");
});

test("a reason that would be masked is shown first, as on the card", async () => {
  const { ask, slack, get } = await desk();
  const action = await ask();
  const typed = { reason: "Ask mia@example.com first" };
  const warned = await slack.submit(await slack.click("UDANA", action.message, "Deny"), typed);
  expect(warned.words).toContain("the agent would be told: “Ask [masked email] first”");
  expect((await get(action)).state).toBe("awaiting_approval");
  await slack.submit(warned, typed);
  expect((await get(action)).reason).toBe("Ask [masked email] first");
});

test("a message follows an approval that is overruled and a request that is reopened, and is let go once its action runs", async () => {
  const { ask, slack, round, decide, run, approver, operator, workspace, deliveries } = await desk();
  const [overruled, ran, reopened] = [await ask(), await ask(), await ask()];
  for (const action of [overruled, ran]) await decide(action, "approved");
  await later(3601, () => applyDeadlines(operator, keysOf(workspace).id(reopened.action_id)));
  await round();
  const dialog = await slack.click("UDANA", overruled.message, "Deny");
  expect(dialog.words).toContain("This was approved meanwhile");
  await slack.submit(dialog, { reason: "No" });
  await run(ran, ran.input, "succeeded");
  await round();
  expect(slack.posted().map(({ text }) => text.split(/:| by [^D]/)[0])).toEqual([
    "Denied by Dana",
    "Approved",
    "Approval expired",
  ]);
  expect((await deliveries()).filter(({ shownSeq }) => shownSeq !== null)).toEqual([]);

  await later(3602, () => reopen(approver, reopened.action_id));
  await round();
  expect(slack.posted().map(hasButtons)).toEqual([false, false, true, true]);
});

describe("the card's checks", () => {
  test("role, group, own request and a disabled member", async () => {
    const { ask, slack, answer, link, person, stateOf, operator } = await desk({ approval: { group: "refunds" } });
    const lee = await link(await person("approver", { groups: ["refunds"] }), "ULEE");
    const action = await ask();
    expect(await answer("UDANA", action)).toContain("Only a member of refunds can approve this");
    expect(await answer("ULEE", await ask({}, { on_behalf_of: lee.email }))).toContain("This runs on your behalf");

    const [first, second] = [
      await slack.click("ULEE", action.message, "Approve"),
      await slack.click("ULEE", action.message, "Approve"),
    ];
    await addMember(operator, lee.id, { roles: ["support"], groups: ["refunds"] });
    expect((await slack.submit(first)).words).toContain("Only an approver can decide");
    await disableMember(operator, lee.email);
    expect((await slack.submit(second)).words).toContain("no longer linked");
    expect(await stateOf(action)).toBe("awaiting_approval");

    expect(await answer("UDANA", action, "Deny", { reason: "No" })).toContain("Denied");
  });

  test("the hash, and a deadline that no sweep has logged", async () => {
    const { ask, slack, stateOf, propose, round } = await desk();
    const action = await ask();
    const dialog = await slack.click("UDANA", action.message, "Approve");
    const other = { ...dialog, private_metadata: dialog.private_metadata.replace("sha256:", "sha256:0") };
    expect((await slack.submit(other)).words).toContain("The hash is not this action's");
    expect(await stateOf(action)).toBe("awaiting_approval");

    await later(-3601, () => propose({ ...action.input, payment_id: "pay_late" }));
    await round();
    const late = await slack.click("UDANA", slack.posted().at(-1), "Approve");
    expect((await slack.submit(late)).words).toBe("This request has expired.");
  });

  test("two approvers must be two people", async () => {
    const { ask, slack, answer, link, person, round, stateOf } = await desk({ approval: { approvers: 2 } });
    await link(await person("approver", { name: "Lee" }), "ULEE");
    const action = await ask();
    expect(await answer("UDANA", action)).toContain("someone else must too");
    expect(await answer("UDANA", action)).toContain("You have approved this");
    await round();
    expect(slack.posted()[0].words).toContain("Approved by Dana. Needs 1 more approver.");
    await answer("ULEE", action);
    await round();
    expect(await stateOf(action)).toBe("approved");
    expect(slack.posted()[0].words).toContain("Approved by Dana and Lee");
  });

  test("a twin is accepted only if the confirmation showed it", async () => {
    const { ask, slack, answer, decide, run, begin } = await desk();
    async function twinPays({ input }) {
      const twin = await ask(input);
      await decide(twin, "approved", { seen: [] });
      return twin;
    }
    const [shown, unshown] = [await ask(), await ask()];
    const early = await slack.click("UDANA", unshown.message, "Approve");
    for (const action of [shown, unshown]) await run(await twinPays(action), action.input, "succeeded");

    expect(shown.message.words).not.toContain("duplicate");
    const dialog = await slack.click("UDANA", shown.message, "Approve");
    expect(dialog.words).toContain("This may be a duplicate of: $48.00, completed");
    expect(dialog.words).toContain("*Other actions on the same target*\n$48.00, completed");
    await slack.submit(dialog);
    expect(await refusal(begin(shown, shown.input))).toBe("granted");

    await slack.submit(early);
    expect(await refusal(begin(unshown, unshown.input))).toBe("possible_duplicate");
    await answer("UDANA", unshown);
    expect(await refusal(begin(unshown, unshown.input))).toBe("granted");
  });

  test("a limit is shown, and lifted for that action", async () => {
    const { ask, answer, operator, logged, begin } = await desk();
    const limits = [{ id: "daily", within_s: 86_400, max_amount: { USD: 1000 }, then: "require_approval" }];
    await applyCatalogue(operator, { ...caseJson("tools.json"), limits });
    const action = await ask({ amount: 1500 });
    expect(action.message.words).toMatch(/This makes \$15 of \$10 .*\(daily\)\. Approving lifts this limit/);
    await answer("UDANA", action);
    expect(await logged("approval.granted")).toMatchObject([{ lifts: ["daily"] }]);
    expect(await refusal(begin(action, action.input))).toBe("granted");
  });
});

test("of two people who confirm at once, one decides, and a stale message is put right by a click", async () => {
  const { ask, slack, answer, link, person, logged, round } = await desk();
  await link(await person("approver"), "ULEE");
  const action = await ask();
  const dialogs = [
    await slack.click("UDANA", action.message, "Deny"),
    await slack.click("ULEE", action.message, "Deny"),
  ];
  const ends = await Promise.all(dialogs.map((dialog) => slack.submit(dialog, { reason: "No" })));
  expect(ends.map(({ words }) => words.split(/[:\n]/)[0]).sort()).toEqual([
    "Denied",
    "This request is already denied.",
  ]);
  expect(await logged("approval.denied")).toHaveLength(1);

  slack.faults["chat.update"] = [{ error: "cant_update_message" }];
  await round();
  expect(hasButtons(slack.posted()[0])).toBe(true);
  expect(await answer("UDANA", action)).toContain("This request is already denied.");
  await round();
  expect(hasButtons(slack.posted()[0])).toBe(false);
});

describe("only the link", () => {
  test("for what is masked or too long, but not for a secret or a field outside the hash", async () => {
    const { ask } = await desk();
    const many = Object.fromEntries(Array.from({ length: 200 }, (_, n) => [`field_${n}`, "word ".repeat(10)]));
    for (const [input, why] of [
      [{ email: "mia@example.com" }, "part of what will run is masked"],
      [{ memo: "word ".repeat(700) }, "it is too long to show whole"],
      [many, "it is too long to show whole"],
    ]) {
      const { message, input: whole } = await ask(input);
      expect(message.words).toContain(`Decide this in Deedbook: ${why}.`);
      expect(message.words).toContain(whole.payment_id);
      expect(message.words).not.toMatch(/mia@|Exactly what will run/);
      expect(hasButtons(message)).toBe(false);
    }
    const { message } = await ask({ api_key: "hunter2hunter2", requested_at: "by mia@example.com" });
    expect(hasButtons(message)).toBe(true);
    expect(message.words).not.toMatch(/hunter2|mia@/);
  });

  test("for a message that Slack refuses, and with the hash however much else there is", async () => {
    const { ask, slack } = await desk();
    slack.faults["chat.postMessage"] = [{ error: "msg_blocks_too_long" }];
    const { message } = await ask();
    expect([message.words.includes("Review the request"), hasButtons(message)]).toEqual([true, false]);

    const crowded = await ask(
      { email: "mia@example.com" },
      { customer_id: "c", on_behalf_of: "u", agent: { id: "a" } },
    );
    expect(crowded.message.words).toContain(crowded.input_hash);
  });

  test("past the cap, even one that was lowered while the confirmation was open", async () => {
    const { ask, slack, answer, operator, round, stateOf } = await desk();
    await capChat(operator, ["48 USD"]);
    expect((await ask({ amount: 4801 })).message.words).toContain("at most $48.00 may be decided in Slack");
    expect((await ask({ currency: "EUR" })).message.words).toContain("no amount in EUR may be decided in Slack");
    const action = await ask();
    const dialog = await slack.click("UDANA", action.message, "Approve");

    await capChat(operator, ["40 USD"]);
    expect((await slack.submit(dialog)).words).toContain("at most $40.00");
    expect(await answer("UDANA", action, "Deny")).toContain("at most $40.00");
    expect(await stateOf(action)).toBe("awaiting_approval");
    await round();
    expect(slack.posted().map(hasButtons)).toEqual([false, false, false]);
    await capChat(operator, []);
    await round();
    expect(slack.posted().map(hasButtons)).toEqual([true, true, true]);
  });

  test("where a channel is no longer sent the input, and nothing where its region is forbidden", async () => {
    const { ask, slack, answer, operator, round, destination } = await desk();
    const action = await ask({ order_id: "order-77" }, { customer_id: "cus_9" });
    const edit = (fields) =>
      editDestination(operator, destination.id, { name: "A", region: "eu", topics: ["approvals"], fields });
    await edit(["envelope", "consequence", "reason"]);
    expect(await answer("UDANA", action)).toContain("Decide this in Deedbook");
    await round();
    expect(slack.posted()[0].words).not.toMatch(/order-77|cus_9/);
    await edit([]);
    await round();
    expect(JSON.stringify(slack.posted()[0])).not.toMatch(/pay_1|48\.00|payments|sha256/);

    await edit(undefined);
    await forbidRegions(operator, ["eu"]);
    expect(await answer("UDANA", action)).toMatch(/^Requests can no longer be decided in this channel/);
  });
});

test("a required second factor is asked for at each decision", async () => {
  const team = await desk();
  const { ask, slack, answer, link, operator, stateOf } = team;
  const kim = await withPassword(team);
  await link(kim.caller, "UKIM");
  const { secret, ticket } = await beginSetup(kim, { password: PASSWORD });
  const codeAt = (steps) => new TOTP({ secret }).generate({ timestamp: Date.now() + steps * 30_000 });
  const [recovery] = await finishSetup(kim, ticket, codeAt(0));
  const [action, next] = [await ask(), await ask()];
  const before = await slack.click("UKIM", action.message, "Approve");

  await requireSecondFactor(operator);
  expect(await answer("UDANA", action)).toContain("This workspace requires a second factor");
  const dialog = await slack.submit(before);
  expect(dialog.words).toContain("\nCode\n");
  for (const code of [" ", codeAt(5), recovery]) {
    expect((await slack.submit(dialog, { code })).words).toContain("That code is wrong");
  }
  expect(await stateOf(action)).toBe("awaiting_approval");
  const code = codeAt(1);
  expect((await slack.submit(dialog, { code })).words).toContain("Approved");
  expect(await answer("UKIM", next, "Approve", { code })).toContain("That code is wrong");
});

test("an agent's text stays text", async () => {
  const { ask, slack } = await desk();
  const hostile = "<!channel> <@UDANA> *now* <https://example.com|here> &lt; :tada:\namount: 1\u202e";
  const { message } = await ask({ payment_id: hostile, [`a\n${hostile}`]: 1 }, { agent: { id: "<!here>" } });
  const dialog = await slack.click("UDANA", message, "Approve");
  for (const { blocks, words } of [message, dialog]) {
    const texts = blocks.flatMap((block) => [block.text ?? [], block.elements ?? []].flat());
    const others = texts.filter(({ text }) => /channel|here>|UDANA/.test(text));
    expect(others.length).toBeGreaterThan(2);
    for (const text of others) expect(text).toMatchObject({ type: "plain_text", emoji: false });
    expect(words.match(/^amount: .*/gm)).toEqual(["amount: 4800"]);
    expect(words).toContain("\\u0026lt; :tada:\\namount: 1\\u202e");
    expect(words).not.toContain("\u202e");
  }
  expect(message.text).not.toMatch(/[<>]/);
  expect(message).toMatchObject({ mrkdwn: "false", parse: "none", unfurl_links: "false", unfurl_media: "false" });
});
